cmake_minimum_required(VERSION 3.20)
project(tracking_interfaces)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  action/Follow.action
  msg/Box.msg
  msg/GuardState.msg
  msg/Hazards.msg
  msg/Heartbeat.msg
  msg/People.msg
  msg/Person.msg
  msg/RefinedMask.msg
  msg/Target.msg
  srv/Disarm.srv
  srv/Matte.srv
  srv/SelectTarget.srv
  DEPENDENCIES geometry_msgs sensor_msgs std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
