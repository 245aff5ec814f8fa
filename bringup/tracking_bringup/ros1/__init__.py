"""A bridge that speaks ROS 1's own protocol, so that the robot needs nothing installed."""
