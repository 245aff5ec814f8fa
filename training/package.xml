<?xml version="1.0"?>
<package format="3">
  <name>tracking_training</name>
  <version>0.2.0</version>
  <description>Data sets, training and evaluation.</description>
  <maintainer email="maintainers@users.noreply.turtlebotfollower.example">The maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>matting_service</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>tracking_models</exec_depend>
  <exec_depend>tracking_util</exec_depend>
  <exec_depend>turtlebot_tracking</exec_depend>

  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-hypothesis</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
