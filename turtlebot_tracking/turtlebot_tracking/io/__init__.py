"""Videos, frame folders and bags. Imports no ROS."""
