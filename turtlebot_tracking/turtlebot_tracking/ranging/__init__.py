"""From depth images to places on the floor. Imports no ROS."""
