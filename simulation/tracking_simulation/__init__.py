"""Gazebo scenarios: worlds, a simulated TurtleBot 2, and scores from ground truth."""
