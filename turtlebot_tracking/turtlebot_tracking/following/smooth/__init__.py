"""The default controller: a goal pose, a route to it, and the best of many short trajectories."""
