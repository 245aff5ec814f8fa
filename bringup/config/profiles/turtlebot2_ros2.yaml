description: A TurtleBot 2 under ROS 2, with kobuki_ros and kinect_ros2 in its namespace `kinect`.
drivers: [kobuki_hazards]
topics:
  camera/color/image_raw: kinect/image_raw
  camera/color/camera_info: kinect/camera_info
  camera/depth/image_raw: kinect/depth/image_raw
  camera/depth/camera_info: kinect/depth/camera_info
  cmd_vel: commands/velocity
parameters:
  camera.depth_left: 0.025  # kinect_ros2 does not register depth to colour
