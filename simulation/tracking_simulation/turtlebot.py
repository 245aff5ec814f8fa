"""A TurtleBot 2 with a Kinect: its dimensions, and its SDF."""

import math

import numpy as np

from tracking_util.pose import Pose
from turtlebot_tracking.costmap.scan_source import ScanSettings
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.sensing.camera import CameraSettings

_BASE, _CAMERA = RobotModel(), CameraSettings()
RADIUS, HEIGHT = _BASE.radius, _BASE.height
WHEEL_SEPARATION = 0.23
WHEEL_RADIUS = 0.035
CAMERA = (_CAMERA.x, _CAMERA.y, _CAMERA.height)  # from the floor under the base's centre
FOCAL_LENGTH = _CAMERA.focal_length  # px, at a width of 640
FIELD_OF_VIEW = 2 * math.atan(320 / FOCAL_LENGTH)
FRAME_PERIOD = 0.1
DRIVE = f"""
    <plugin filename="gz-sim-diff-drive-system" name="gz::sim::systems::DiffDrive">
      <left_joint>left</left_joint><right_joint>right</right_joint>
      <wheel_separation>{WHEEL_SEPARATION}</wheel_separation>
      <wheel_radius>{WHEEL_RADIUS}</wheel_radius>
      <topic>/cmd_vel</topic><odom_topic>/odom</odom_topic>
      <frame_id>odom</frame_id><child_frame_id>base_footprint</child_frame_id>
    </plugin>"""
LIDAR_BEAMS, LIDAR_RANGES = 360, (0.15, 12.0)
LIDAR = f"""
      <sensor name="lidar" type="gpu_lidar">
        <pose>0 0 {ScanSettings().height} 0 0 0</pose>
        <topic>lidar</topic><update_rate>{1 / FRAME_PERIOD}</update_rate><always_on>1</always_on>
        <lidar>
          <scan><horizontal>
            <samples>{LIDAR_BEAMS}</samples>
            <min_angle>{-math.pi}</min_angle>
            <max_angle>{math.pi - math.tau / LIDAR_BEAMS}</max_angle>
          </horizontal></scan>
          <range><min>{LIDAR_RANGES[0]}</min><max>{LIDAR_RANGES[1]}</max></range>
        </lidar>
      </sensor>"""


def camera_pose(robot: Pose) -> Pose:
    x, y = robot.to_world(np.array(CAMERA[:2]))
    return Pose(x, y, robot.yaw)


def _inertial(mass: float, across: float, upright: float, height: float = 0.0) -> str:
    inertia = f"<ixx>{across}</ixx><iyy>{across}</iyy><izz>{upright}</izz>"
    return (
        f"<inertial><pose>0 0 {height} 0 0 0</pose><mass>{mass}</mass>"
        f"<inertia>{inertia}</inertia></inertial>"
    )


def _part(name: str, pose: str, shape: str, friction: float = 1.0) -> str:
    body = f"<pose>{pose}</pose><geometry>{shape}</geometry>"
    grip = f"<ode><mu>{friction}</mu><mu2>{friction}</mu2></ode>"
    return f"""
      <collision name="{name}">{body}<surface><friction>{grip}</friction></surface></collision>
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


def _sensor(kind: str, topic: str, tilt: float, width: int) -> str:
    return f"""
      <sensor name="{kind}" type="{kind}">
        <pose>{" ".join(map(str, CAMERA))} 0 {tilt:.4f} 0</pose>
        <topic>{topic}</topic><update_rate>{1 / FRAME_PERIOD}</update_rate><always_on>1</always_on>
        <camera>
          <horizontal_fov>{FIELD_OF_VIEW:.6f}</horizontal_fov>
          <image><width>{width}</width><height>{width * 3 // 4}</height></image>
          <clip><near>0.1</near><far>30</far></clip>
        </camera>
      </sensor>"""


def sdf(
    pose: tuple[float, float, float],
    tilt: float,
    width: int,
    *,
    driven: bool = False,
    lidar: bool = False,
) -> str:
    """`tilt` is the camera's, downwards, in radians; `width` is its image's, in pixels.

    If `driven`, it takes /cmd_vel and gives /odom; otherwise the caller turns its wheels.
    """
    wheels = _wheel("left", WHEEL_SEPARATION / 2) + _wheel("right", -WHEEL_SEPARATION / 2)
    sensors = _sensor("rgbd_camera", "kinect", tilt, width)
    if driven:  # on gz-sim 8 with software rendering, the combined camera's colour is black
        sensors = _sensor("camera", "kinect/image", tilt, width)
        sensors += _sensor("depth_camera", "kinect/depth_image", tilt, width)
    caster = "<sphere><radius>0.017</radius></sphere>"
    return f"""
  <model name="turtlebot">
    <pose>{pose[0]:.4f} {pose[1]:.4f} 0 0 0 {pose[2]:.4f}</pose>
    <link name="base">
      {_inertial(6.1, 0.09, 0.08, 0.08)}
      {_part("kobuki", "0 0 0.0645 0 0 0", _cylinder(RADIUS, 0.089))}
      {_part("top_plate", f"-0.02 0 {HEIGHT - 0.003} 0 0 0", _cylinder(0.15, 0.006))}
      {_part("front_caster", "0.115 0 0.0172 0 0 0", caster, 0)}
      {_part("rear_caster", "-0.135 0 0.0172 0 0 0", caster, 0)}{sensors}{LIDAR * lidar}
    </link>{wheels}{DRIVE if driven else ""}
  </model>"""
