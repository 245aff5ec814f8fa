import numpy as np
import pytest

from tracking_util.boxes import Box
from turtlebot_tracking.sensing.camera import CameraSettings, DepthView, Intrinsics, Tilt
from turtlebot_tracking.sensing.empty_box import is_empty

SHAPE, CAMERA = (480, 640), CameraSettings()
KINECT = Intrinsics.nominal(CAMERA, SHAPE)
THINGS = {  # with their depth
    "a person near the wall": (Box(280, 0, 90, 298), 2.7),
    "a mug": (Box(150, 330, 25, 30), 1.3),
    "a person at the edge": (Box(520, 0, 120, 330), 1.7),
    "somebody in black": (Box(30, 0, 60, 300), np.nan),
}


def room(slant):
    """A floor and a slanting wall, with a Kinect's noise."""
    right, down = KINECT.slopes(np.arange(640)[None] + 0.5, np.arange(480)[:, None] + 0.5, SHAPE)
    depth = np.minimum(CAMERA.height / np.maximum(down, 1e-3), 3 / (1 + slant * right))
    return depth + np.random.default_rng(0).normal(0, 0.0012 + 0.0019 * (depth - 0.4) ** 2)


def judged(box, depth):
    return is_empty(box, SHAPE, KINECT, DepthView(depth.astype("f4"), KINECT, CAMERA, Tilt()))


@pytest.mark.parametrize("slant", [0, 0.3])
@pytest.mark.parametrize(
    "box",
    [Box(200, 380, 60, 60), Box(0, 400, 640, 80), Box(250, 60, 60, 60), Box(150, 200, 300, 250)],
)
def test_floor_and_wall_are_nothing(box, slant):
    assert judged(box, room(slant))


@pytest.mark.parametrize("name", THINGS)
def test_a_tight_or_a_loose_box_round_a_thing_is_taken_and_so_is_a_part_of_it(name):
    (box, metres), depth = THINGS[name], room(0)
    depth[box.slices(SHAPE)] = metres
    for scale in (0.4, 1, 1.3):
        drawn = Box.around(*box.centre, scale * box.w, scale * box.h).clipped(SHAPE)
        assert not judged(drawn, depth)
