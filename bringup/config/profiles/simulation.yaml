description: Gazebo through ros_gz, as simulation.launch.py starts it.
drivers: [odometry_tf]
turtlebot2: true
parameters:
  require_hazards: false
