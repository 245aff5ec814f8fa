description: A TurtleBot 2 under ROS 2, with kobuki_ros and kinect_ros2.
drivers: [kobuki_hazards]
topics:
  camera/color/image_raw: image_raw
  camera/color/camera_info: camera_info
  camera/depth/image_raw: depth/image_raw
  camera/depth/camera_info: depth/camera_info
  cmd_vel: commands/velocity
parameters:
  camera.depth_left: 0.025  # kinect_ros2 does not register depth to colour
