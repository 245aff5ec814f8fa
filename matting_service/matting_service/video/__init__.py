"""Matting over time: in video files, and for the stream `target/mask`. Imports no ROS."""
