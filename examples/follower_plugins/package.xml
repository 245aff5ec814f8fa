<?xml version="1.0"?>
<package format="3">
  <name>follower_plugins</name>
  <version>0.2.0</version>
  <description>An example of a controller and a tracker as plug-ins.</description>
  <maintainer email="maintainers@users.noreply.turtlebotfollower.example">The maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>tracking_util</exec_depend>
  <exec_depend>turtlebot_tracking</exec_depend>

  <test_depend>python3-pytest</test_depend>
  <test_depend>tracking_simulation</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
