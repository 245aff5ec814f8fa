import numpy as np
import pytest

from tracking_simulation.robot.kinect import Kinect
from tracking_simulation.worlds.scenario import scenario_of
from tracking_util.pose import Pose

SHAPE = (240, 320)
MIDDLE = np.s_[60:180, 100:220]


def kinect(*furniture):
    room = {"room": [[-2, -3], [9, 3]], "target": {"path": [[2, 0]]}, "furniture": furniture}
    return Kinect(scenario_of(room, "test", 0), SHAPE)


def grey(level):
    return np.full((*SHAPE, 3), level, np.uint8)


def test_a_near_thing_casts_a_shadow_on_one_side():
    depth = np.full(SHAPE, 3, np.float32)
    depth[:, 140:180] = 1
    missing = np.flatnonzero(kinect().millimetres(0, depth, grey(150), Pose())[120, 100:220] == 0)
    assert missing[0] == 80
    assert len(missing) == pytest.approx(262.5 * 0.075 * (1 - 1 / 3), abs=1)


@pytest.mark.parametrize(
    ("level", "kind", "lost"), [(150, "box", 0), (5, "box", 0.24), (150, "panel", 0.7)]
)
def test_dark_and_shiny_things_have_holes(level, kind, lost):
    thing = {"kind": kind, "at": [1.93, 0], "heading": 90, "size": [3, 0.05, 2]}
    depth = kinect(thing).millimetres(0, np.full(SHAPE, 2, np.float32), grey(level), Pose())
    assert np.mean(depth[MIDDLE] == 0) == pytest.approx(lost, abs=0.05)


def test_turning_smears_the_picture_and_exposure_adapts():
    camera, stripes = kinect(), grey(100)
    stripes[:, ::2] = 40
    still, turning = (camera.colour(0, stripes, rate)[MIDDLE] for rate in (0, 1.5))
    assert turning.std() < still.std() / 3
    assert [camera.colour(0, stripes, 0).mean() for _ in range(30)][-1] > 1.3 * 70
