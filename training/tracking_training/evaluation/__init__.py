"""The OTB and VOT measures. Imports no ROS."""
