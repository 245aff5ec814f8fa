import numpy as np
import pytest

from tracking_util.pose import Pose
from turtlebot_tracking.sensing.camera import CameraSettings, DepthView, Intrinsics, Tilt


@pytest.fixture(scope="session")
def render():
    """The depth that a Kinect would read of a floor and of cuboids (x0, x1, y0, y1, height)."""

    def depth(cuboids=(), *, wall=3.5, edge=np.inf, tilt=Tilt(), pose=Pose(), width=160):  # noqa: B008
        shape, camera = (width * 3 // 4, width), CameraSettings()
        view = DepthView(
            np.ones(shape, np.float32), Intrinsics.nominal(camera, shape), camera, tilt
        )
        rays = view.points(slice(None), slice(None)) - view.origin + 1e-9
        rays[..., :2] = Pose(yaw=pose.yaw).to_world(rays[..., :2])
        origin = np.array([*pose.to_world(view.origin[:2]), camera.height])
        nearest = np.full(shape, np.inf)
        floors = [(-99, min(edge, 99), -99, 99, -1, 0), (-99, 99, -99, 99, -2, -0.3)]
        for box in [*floors, *((*c[:4], 0, c[4]) for c in [(wall, 99, -99, 99, 3), *cuboids])]:
            low, high = (np.array(box[side::2]) - origin for side in (0, 1))
            enter = np.minimum(low / rays, high / rays).max(-1)
            leave = np.maximum(low / rays, high / rays).min(-1)
            nearest = np.where((enter > 0) & (enter < leave), np.minimum(nearest, enter), nearest)
        return np.where((nearest > 0.5) & (nearest < 4), nearest, np.nan).astype(np.float32)

    return depth
