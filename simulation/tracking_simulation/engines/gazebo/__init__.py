"""Rendered pictures and physics from Gazebo, for the real nodes over ROS."""
