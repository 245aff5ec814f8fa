"""What the sensors have shown round the robot. Knows nothing of people, and imports no ROS."""
