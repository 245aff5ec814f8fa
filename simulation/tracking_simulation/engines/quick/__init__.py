"""Ray-cast sensors and modelled networks, for the real algorithms without ROS."""
