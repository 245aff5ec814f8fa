"""From the target's position to a velocity. Imports no ROS."""
