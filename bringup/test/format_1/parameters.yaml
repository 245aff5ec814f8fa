follower:
  ros__parameters: {distance: 1.5, controller: zones, patience: 30}
tracker:
  ros__parameters: {model: classic, long_term: false, k1: 2.5, detector_delay: 0.1}
guard:
  ros__parameters: {margin: 0.1, timeout: 0.3, stamped: true}
/**:
  ros__parameters: {base.max_speed: 0.4, base.radius: 0.25, camera: {height: 0.5, x: 0.1}}
