"""The guard in a closed loop with a simulated robot, in plain Python."""
