description: >
  A standard TurtleBot 4 on Jazzy, with its lidar, OAK-D and bumper. The nodes run on a laptop that
  rides on it. The camera, its projector and the hazard topic must be set up first, as docs/robot.md says.
drivers: [create3_hazards]
topics:
  camera/color/image_raw: oakd/rgb/image_raw
  camera/color/camera_info: oakd/rgb/camera_info
  camera/depth/image_raw: oakd/stereo/image_raw
  camera/depth/camera_info: oakd/stereo/camera_info
parameters:
  stamped: true
  base.acceleration: 0.5  # the defaults of these three are a Kobuki's
  base.turn_acceleration: 2.0
  base.max_turn: 1.5
  base.radius: 0.175
  base.height: 0.351
  base.max_speed: 0.3
  base.max_reverse: 0  # the Create 3 refuses to back up more than a few centimetres
  base.latency: 0.25  # commands pass through the Raspberry Pi's republisher
  camera.x: -0.0596
  camera.y: 0
  camera.height: 0.2435
  camera.focal_length: 520
  camera.depth_width: 63
  camera.depth_height: 38
  camera.depth_near: 0.7
  scan.enabled: true
  scan.x: -0.04
  scan.height: 0.1929
  scan.yaw: 90
