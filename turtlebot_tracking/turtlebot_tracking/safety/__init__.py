"""What the robot may do, whoever asks. Imports no ROS."""
