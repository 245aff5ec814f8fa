"""Each step of matting as a function of arrays. Imports no ROS."""
