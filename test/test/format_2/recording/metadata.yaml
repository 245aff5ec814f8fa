rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  duration:
    nanoseconds: 1100000000
  files:
  - duration:
      nanoseconds: 1100000000
    message_count: 118
    path: recording.mcap
    starting_time:
      nanoseconds_since_epoch: 100000000000
  message_count: 118
  relative_file_paths:
  - recording.mcap
  starting_time:
    nanoseconds_since_epoch: 100000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 8
    topic_metadata:
      name: /diagnostics
      offered_qos_profiles: ''
      serialization_format: cdr
      type: diagnostic_msgs/msg/DiagnosticArray
  - message_count: 12
    topic_metadata:
      name: /odom
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/Odometry
  - message_count: 12
    topic_metadata:
      name: /camera/depth/image_raw
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/Image
  - message_count: 12
    topic_metadata:
      name: /free_space
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/OccupancyGrid
  - message_count: 12
    topic_metadata:
      name: /camera/color/image_raw
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/Image
  - message_count: 12
    topic_metadata:
      name: /target
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tracking_interfaces/msg/Target
  - message_count: 12
    topic_metadata:
      name: /people
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tracking_interfaces/msg/People
  - message_count: 4
    topic_metadata:
      name: /guard/state
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tracking_interfaces/msg/GuardState
  - message_count: 2
    topic_metadata:
      name: /select_target/_service_event
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tracking_interfaces/srv/SelectTarget_Event
  - message_count: 1
    topic_metadata:
      name: /follow/_action/send_goal/_service_event
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tracking_interfaces/action/Follow_SendGoal_Event
  - message_count: 2
    topic_metadata:
      name: /arm/_service_event
      offered_qos_profiles: ''
      serialization_format: cdr
      type: std_srvs/srv/Trigger_Event
  - message_count: 9
    topic_metadata:
      name: /recorded/cmd_vel_requested
      offered_qos_profiles: ''
      serialization_format: cdr
      type: geometry_msgs/msg/Twist
  - message_count: 4
    topic_metadata:
      name: /follow/_action/feedback
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tracking_interfaces/action/Follow_FeedbackMessage
  - message_count: 16
    topic_metadata:
      name: /recorded/cmd_vel
      offered_qos_profiles: ''
      serialization_format: cdr
      type: geometry_msgs/msg/Twist
  version: 5
