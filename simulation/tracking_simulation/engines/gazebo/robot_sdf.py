"""The robot as an SDF model."""

import math
from itertools import pairwise

import numpy as np

from tracking_simulation.robot.hardware import LASER_BEAMS, LASER_RANGES, TURTLEBOT, Hardware
from tracking_simulation.timing import FRAME_PERIOD
from tracking_util.arrays import Array
from turtlebot_tracking.robot_model import RobotModel

WHEEL_SEPARATION = 0.23  # m
WHEEL_RADIUS = 0.035  # m
GROUND_CLEARANCE = 0.02  # m
DRIVE = f"""
    <plugin filename="gz-sim-diff-drive-system" name="gz::sim::systems::DiffDrive">
      <left_joint>left</left_joint><right_joint>right</right_joint>
      <wheel_separation>{WHEEL_SEPARATION}</wheel_separation>
      <wheel_radius>{WHEEL_RADIUS}</wheel_radius>
      <topic>/cmd_vel</topic><odom_topic>/odom</odom_topic>
      <frame_id>odom</frame_id><child_frame_id>base_footprint</child_frame_id>
    </plugin>"""


def chassis_scale(base: RobotModel) -> float:
    """Of a Kobuki's wheelbase, so that it fits under a smaller robot."""
    return min(float(-base.gaps(np.zeros(1, complex))[0]) / TURTLEBOT.base.radius, 1.0)


def _laser(hardware: Hardware) -> str:
    laser = hardware.laser
    return f"""
      <sensor name="lidar" type="gpu_lidar">
        <pose>{laser.x} {laser.y} {laser.height} 0 0 {math.radians(laser.yaw)}</pose>
        <topic>lidar</topic><update_rate>{1 / FRAME_PERIOD}</update_rate><always_on>1</always_on>
        <lidar>
          <scan><horizontal>
            <samples>{LASER_BEAMS}</samples>
            <min_angle>{-math.pi}</min_angle>
            <max_angle>{math.pi - math.tau / LASER_BEAMS}</max_angle>
          </horizontal></scan>
          <range><min>{LASER_RANGES[0]}</min><max>{LASER_RANGES[1]}</max></range>
        </lidar>
      </sensor>"""


def _inertial(mass: float, across: float, upright: float, height: float = 0.0) -> str:
    inertia = f"<ixx>{across}</ixx><iyy>{across}</iyy><izz>{upright}</izz>"
    return (
        f"<inertial><pose>0 0 {height} 0 0 0</pose><mass>{mass}</mass>"
        f"<inertia>{inertia}</inertia></inertial>"
    )


def _collision(name: str, pose: str, shape: str, friction: float = 1.0) -> str:
    body = f"<pose>{pose}</pose><geometry>{shape}</geometry>"
    grip = f"<ode><mu>{friction}</mu><mu2>{friction}</mu2></ode>"
    return f"""
      <collision name="{name}">{body}<surface><friction>{grip}</friction></surface></collision>"""


def _part(name: str, pose: str, shape: str, friction: float = 1.0) -> str:
    body = f"<pose>{pose}</pose><geometry>{shape}</geometry>"
    return f"""{_collision(name, pose, shape, friction)}
      <visual name="{name}">{body}<material><diffuse>0.1 0.1 0.1 1</diffuse></material></visual>"""


def _cylinder(radius: float, length: float) -> str:
    return f"<cylinder><radius>{radius}</radius><length>{length}</length></cylinder>"


def _wheel(side: str, y: float) -> str:
    return f"""
    <link name="{side}_wheel">
      <pose>0 {y} {WHEEL_RADIUS} 0 0 0</pose>{_inertial(0.1, 1e-4, 1e-4)}
      {_part("tyre", "0 0 0 0 0 0", f"<sphere><radius>{WHEEL_RADIUS}</radius></sphere>")}
    </link>
    <joint name="{side}" type="revolute">
      <parent>base</parent><child>{side}_wheel</child><axis><xyz>0 1 0</xyz></axis>
    </joint>"""


def _side(number: int, ends: Array, height: float) -> str:
    (x, y), (dx, dy) = ends.mean(0), ends[1] - ends[0]
    pose = f"{x} {y} {(GROUND_CLEARANCE + height) / 2} 0 0 {math.atan2(dy, dx)}"
    size = f"{math.hypot(dx, dy)} 0.002 {height - GROUND_CLEARANCE}"
    return _collision(f"side{number}", pose, f"<box><size>{size}</size></box>")


def _body(hardware: Hardware) -> str:
    """Only a TurtleBot's is drawn: we do not know which parts of another its sensors can see."""
    base, height = hardware.base, hardware.height
    if not base.is_round:
        edges = pairwise([*base.outline, base.outline[0]])
        return "".join(_side(i, np.array(ends), height) for i, ends in enumerate(edges))
    usual = TURTLEBOT.base.radius, TURTLEBOT.height, TURTLEBOT.camera
    if (base.radius, height, hardware.camera) != usual:
        pose = f"0 0 {(GROUND_CLEARANCE + height) / 2} 0 0 0"
        return _collision("body", pose, _cylinder(base.radius, height - GROUND_CLEARANCE))
    kobuki = _part("kobuki", "0 0 0.0645 0 0 0", _cylinder(base.radius, 0.089))
    plate = _part("top_plate", f"-0.02 0 {height - 0.003} 0 0 0", _cylinder(0.15, 0.006))
    return f"{kobuki}\n      {plate}"


def _camera(hardware: Hardware, tilt: float, width: int, kind: str, topic: str) -> str:
    camera = hardware.camera
    return f"""
      <sensor name="{kind}" type="{kind}">
        <pose>{camera.x} {camera.y} {camera.height} 0 {tilt:.4f} 0</pose>
        <topic>{topic}</topic><update_rate>{1 / FRAME_PERIOD}</update_rate><always_on>1</always_on>
        <camera>
          <horizontal_fov>{hardware.field_of_view:.6f}</horizontal_fov>
          <image><width>{width}</width><height>{width * 3 // 4}</height></image>
          <clip><near>0.1</near><far>30</far></clip>
        </camera>
      </sensor>"""


def model(
    hardware: Hardware, pose: tuple[float, ...], tilt: float, width: int, *, driven: bool = False
) -> str:
    """`tilt` is the camera's, downwards, in radians; `width` is its image's, in pixels.

    If `driven`, it takes /cmd_vel and gives /odom; otherwise the caller turns its wheels.
    """
    scale, camera = chassis_scale(hardware.base), (hardware, tilt, width)
    track = scale * WHEEL_SEPARATION / 2
    wheels = _wheel("left", track) + _wheel("right", -track)
    sensors = _camera(*camera, "rgbd_camera", "kinect")
    if driven:  # on gz-sim 8 with software rendering, the combined camera's colour is black
        sensors = _camera(*camera, "camera", "kinect/image")
        sensors += _camera(*camera, "depth_camera", "kinect/depth_image")
    sensors += _laser(hardware) * hardware.laser.enabled
    caster = "<sphere><radius>0.017</radius></sphere>"
    return f"""
  <model name="turtlebot">
    <pose>{pose[0]:.4f} {pose[1]:.4f} 0 0 0 {pose[2]:.4f}</pose>
    <link name="base">
      {_inertial(6.1, 0.09, 0.08, 0.08)}
      {_body(hardware)}
      {_part("front_caster", f"{0.115 * scale} 0 0.0172 0 0 0", caster, 0)}
      {_part("rear_caster", f"{-0.135 * scale} 0 0.0172 0 0 0", caster, 0)}{sensors}
    </link>{wheels}{DRIVE if driven else ""}
  </model>"""
