"""The simulated robot: its hardware, its base and its camera."""
