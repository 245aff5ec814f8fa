<?xml version="1.0"?>
<!-- A TurtleBot 2 in outline. Bring-up moves camera_joint to the profile's camera pose. -->
<robot name="turtlebot2">
  <material name="dark"><color rgba="0.15 0.15 0.15 1"/></material>
  <link name="base_footprint"/>
  <link name="base_link">
    <visual>
      <origin xyz="0 0 0.054"/>
      <geometry><cylinder radius="0.178" length="0.089"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <origin xyz="-0.02 0 0.19"/>
      <geometry><cylinder radius="0.15" length="0.006"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <origin xyz="-0.02 0 0.407"/>
      <geometry><cylinder radius="0.15" length="0.006"/></geometry>
      <material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.21"/>
      <geometry><cylinder radius="0.178" length="0.4"/></geometry>
    </collision>
  </link>
  <link name="camera_rgb_frame">
    <visual>
      <origin xyz="-0.03 0.0125 0"/>
      <geometry><box size="0.06 0.28 0.04"/></geometry>
      <material name="dark"/>
    </visual>
  </link>
  <link name="camera_rgb_optical_frame"/>
  <joint name="base_joint" type="fixed">
    <parent link="base_footprint"/>
    <child link="base_link"/>
    <origin xyz="0 0 0.0102" rpy="0 0 0"/>
  </joint>
  <joint name="camera_joint" type="fixed">
    <parent link="base_footprint"/>
    <child link="camera_rgb_frame"/>
    <origin xyz="-0.087 -0.0125 0.297" rpy="0 0 0"/>
  </joint>
  <joint name="optical_joint" type="fixed">
    <parent link="camera_rgb_frame"/>
    <child link="camera_rgb_optical_frame"/>
    <origin xyz="0 0 0" rpy="-1.570796 0 -1.570796"/>
  </joint>
</robot>
