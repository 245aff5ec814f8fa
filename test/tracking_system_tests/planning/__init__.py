"""A quick loop for work on the planner: no ROS, no rendering, and a tracker that never errs."""
