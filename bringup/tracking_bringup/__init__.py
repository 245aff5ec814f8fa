"""Starts the nodes, on a robot or in Gazebo."""
