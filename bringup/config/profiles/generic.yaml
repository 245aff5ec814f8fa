description: >
  Any differential base with registered depth, on the nodes' own topic names.
  Copy it, and set the base's size and the camera's place.
parameters:
  require_hazards: false  # set it to true once something publishes `hazards`
  base.acceleration: 0.5  # the defaults of these three are a Kobuki's
  base.turn_acceleration: 2.0
  base.max_turn: 1.5
  base.radius: 0.178  # or, if it is not round, base.footprint: [[0.3, 0.2], [-0.3, 0.2], ...]
  base.height: 0.42
  camera.x: -0.087
  camera.y: -0.0125
  camera.height: 0.297
