"""What moves and shows a world: Gazebo, or the quick engine."""
