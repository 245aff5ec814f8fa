<?xml version="1.0"?>
<package format="3">
  <name>tracking_util</name>
  <version>0.2.0</version>
  <description>The base: boxes, poses, errors, settings, plug-ins and lifecycle nodes.</description>
  <maintainer email="maintainers@users.noreply.turtlebotfollower.example">The maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>service_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tracking_interfaces</exec_depend>

  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-hypothesis</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
