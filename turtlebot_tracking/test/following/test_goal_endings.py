"""How a goal that the follower runs comes to its end."""

import math
import time

import pytest
from closed_loop import follow
from floors import floor

from tracking_util.pose import Velocity
from turtlebot_tracking.following.goal import Ending, limit_reached


@pytest.mark.parametrize(
    ("wall", "seen_until", "ending"),
    [(9, 99, Ending.NONE), (0.3, 99, Ending.BLOCKED), (9, 0, Ending.TARGET_LOST)],
)
def test_at_the_time_limit_it_says_followed_only_if_it_did(wall, seen_until, ending):
    space = floor((wall, -6, wall + 0.1, 5.9))
    assert follow(lambda t: (3, 0), 9, space, seen_until, goal=(0, 8))[2] is ending


class Raising:
    def __init__(self, settings, context):
        self.calls = 0

    def reset(self):
        pass

    def compute(self, target, people, pose, costmap, dt):
        self.calls += 1
        return Velocity(0.3, 0) if self.calls < 10 else self.fail()

    def fail(self):
        raise ZeroDivisionError


class Nonsense(Raising):
    def fail(self):
        return Velocity(math.nan, 0)


class Slow(Raising):
    def fail(self):
        time.sleep(0.3)
        return Velocity(0.3, 0)


@pytest.mark.parametrize("kind", ["Raising", "Nonsense", "Slow"])
def test_a_controller_that_fails_stops_the_robot_and_is_named(kind):
    name = f"{__name__}:{kind}"
    follower, _, ending = follow(lambda t: (4, 0), 5, controller=name, controller_time_limit=0.25)
    assert (ending, follower.velocity) == (Ending.PLUGIN_FAILED, (0, 0))
    assert f"the controller {name}" in limit_reached(follower, 5)[1]


def test_it_gives_up_when_there_is_no_way():
    _, poses, ending = follow(lambda t: (4, 0), 40, floor((2, -6, 2.1, 5.9)), patience=25.0)
    assert ending is Ending.BLOCKED
    assert poses[-1].x < 1.8


def test_a_stranger_who_only_stands_nearby_does_not_lengthen_the_search():
    _, poses, _ = follow(lambda t: (1.2, 0), 30, None, 0.5, [lambda t: (0, 1.3)], patience=3.0)
    assert len(poses) / 10 == pytest.approx(3.5, abs=0.3)
