<?xml version="1.0"?>
<package format="3">
  <name>tracking_models</name>
  <version>0.2.0</version>
  <description>ONNX models, their catalogue and converters.</description>
  <maintainer email="maintainers@users.noreply.turtlebotfollower.example">The maintainers</maintainer>
  <license>Apache-2.0</license>
  <license>Weights: see the cards in tracking_models/weights</license>

  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-onnxruntime-pip</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>tracking_util</exec_depend>

  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-hypothesis</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
