import math

import numpy as np
import pytest

from turtlebot_tracking.sensing import floor
from turtlebot_tracking.sensing.camera import CameraSettings, Tilt

CAMERA = CameraSettings()


def test_a_plane_through_shoes_does_not_replace_a_floor_that_shows_more(render, monkeypatch):
    depth, tracked = render(wall=3, width=160), floor.Floor()
    tracked.view(depth, None, CAMERA)
    # In 45% of the columns, the lowest reading fits a camera that is tilted 8 degrees down.
    depth[:, :72] = np.fmin(depth[:, :72], render(wall=3, width=160, tilt=Tilt(0.14))[-1, 80])
    monkeypatch.setattr(floor, "fit_floor", lambda _: floor.FloorFit(Tilt(0.14), 0.297, 0.2))
    assert tracked.view(depth, None, CAMERA).tilt.pitch == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(("before", "after"), [(0, 8), (0, -5), (20, 16), (15, 0)])
def test_a_camera_that_is_really_tilted_is_followed_at_once(render, before, after):
    tracked = floor.Floor()
    for degrees in (before, after):
        depth = render(wall=3, width=160, tilt=Tilt(math.radians(degrees)))
        pitch = tracked.view(depth, None, CAMERA).tilt.pitch
        assert math.degrees(pitch) == pytest.approx(degrees, abs=0.5)


def test_a_plane_with_the_floor_under_it_is_not_taken_for_the_floor(render, monkeypatch):
    depth, tracked = render(wall=3, width=160), floor.Floor()
    tracked.view(depth, None, CAMERA)
    rolled = Tilt(0.1, 0.2)  # as through shoes and a wall's foot, which fill most of the view
    depth[:, 40:] = np.fmin(depth, render(wall=3, width=160, tilt=rolled))[:, 40:]
    monkeypatch.setattr(floor, "fit_floor", lambda _: floor.FloorFit(rolled, 0.297, 0.4))
    assert tracked.view(depth, None, CAMERA).tilt == pytest.approx((0, 0), abs=0.01)
