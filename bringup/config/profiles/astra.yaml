description: A generic base with an Astra where a TurtleBot 2 has it, and orbbec_camera's astra.launch.py.
parameters:
  require_hazards: false
  base.acceleration: 0.5  # the defaults of these three are a Kobuki's
  base.turn_acceleration: 2.0
  base.max_turn: 1.5
  camera.focal_length: 570
  camera.depth_left: 0.025  # 0 with depth_registration on
  camera.depth_width: 58
  camera.depth_height: 45
  camera.depth_near: 0.6
