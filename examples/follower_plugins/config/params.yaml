tracker:
  ros__parameters:
    tracker: same_id
follower:
  ros__parameters:
    controller: proportional
    controller.gain: 2.0
