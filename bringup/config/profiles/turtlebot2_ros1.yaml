description: A TurtleBot 2 that runs ROS 1, with minimal.launch and 3dsensor.launch.
drivers: [ros1_bridge]
