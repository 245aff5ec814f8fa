<?xml version="1.0"?>
<package format="3">
  <name>tracking_system_tests</name>
  <version>0.2.0</version>
  <description>Tests of the whole system, and the benchmarks.</description>
  <maintainer email="maintainers@users.noreply.turtlebotfollower.example">The maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>matting_service</exec_depend>
  <exec_depend>python3-psutil</exec_depend>
  <exec_depend>python3-skimage</exec_depend>
  <exec_depend>tracking_bringup</exec_depend>
  <exec_depend>tracking_models</exec_depend>
  <exec_depend>tracking_simulation</exec_depend>
  <exec_depend>tracking_training</exec_depend>
  <exec_depend>turtlebot_tracking</exec_depend>

  <exec_depend>python3-scipy</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
