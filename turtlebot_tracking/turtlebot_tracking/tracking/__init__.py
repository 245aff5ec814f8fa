"""Where the target is in the image. Imports no ROS."""
