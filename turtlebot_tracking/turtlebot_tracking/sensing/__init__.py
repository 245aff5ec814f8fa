"""The camera model, the floor fit, odometry and ranging. Imports no ROS."""
