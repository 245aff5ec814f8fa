description: A generic base with a RealSense D435, started with align_depth.enable:=true.
topics:
  camera/color/image_raw: camera/camera/color/image_raw
  camera/color/camera_info: camera/camera/color/camera_info
  camera/depth/image_raw: camera/camera/aligned_depth_to_color/image_raw
  camera/depth/camera_info: camera/camera/aligned_depth_to_color/camera_info
parameters:
  require_hazards: false
  base.acceleration: 0.5  # the defaults of these three are a Kobuki's
  base.turn_acceleration: 2.0
  base.max_turn: 1.5
  camera.focal_length: 615
  camera.depth_width: 69
  camera.depth_height: 42
  camera.depth_near: 0.3
