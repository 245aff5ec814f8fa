description: >
  Any round differential base with registered depth, on the nodes' own topic names.
  Copy it and set the camera's place and the base's radius.
parameters:
  require_hazards: false  # set it to true once something publishes `hazards`
  base.radius: 0.178
  camera.x: -0.087
  camera.y: -0.0125
  camera.height: 0.297
