follower:
  ros__parameters:
    controller_time_limit: 3.0
    distance: 1.25
guard:
  ros__parameters:
    require_hazards: false
    source_time_limit: 3.0
tracker:
  ros__parameters:
    camera.x: -0.08
    detector_delay: 0.1
