import numpy as np
import pytest
from floors import floor

from tracking_util.pose import Pose
from tracking_util.settings import build
from turtlebot_tracking.following.follower import Follower, FollowerSettings, Request, Sighting
from turtlebot_tracking.following.goal import Ending, Goal, refusal

SETTINGS = build(FollowerSettings, {"controller": "zones"})


def armed(**asked):
    goal = Goal(Follower(SETTINGS, SETTINGS.new_controller(), 0, Request(**asked)))
    assert goal.hear_guard(0, "", is_armed=True) is None
    return goal


class Slow:
    def reset(self):
        pass

    def compute(self, *_):
        raise TimeoutError


def test_a_stall_is_named_whether_it_falls_between_calls_of_the_controller_or_in_one():
    assert armed().stall(1.4) is None
    assert "the follower itself was stalled for 2.0 s" in armed().stall(2).message
    goal = armed()
    goal.follower.retune(SETTINGS, Slow())
    goal.follower.sight(Sighting(0, np.array([2.0, 0]), np.zeros(2), 0.5))
    goal.follower.step(0, Pose(), floor())
    assert "stalled" not in goal.outcome(0.1, "", "").message
    ending, message = goal.outcome(2, "", "")
    assert ending is Ending.PLUGIN_FAILED
    assert "the follower itself was stalled for 2.0 s" in message


def test_a_guard_that_disarms_or_falls_silent_ends_it():
    assert armed().hear_guard(1, "a bump", is_armed=False).message == "the guard disarmed: a bump"
    goal = armed()
    assert "itself was stalled" in goal.outcome(2.6, "", "").message
    goal.ran_at = 2.55
    assert goal.outcome(2.6, "", "") == (Ending.DISARMED, "the guard fell silent")


def test_a_silent_sender_ends_it():
    goal = armed(keep_alive=1)
    goal.alive_at, goal.ran_at = 0.5, 1.35
    assert goal.outcome(1.4, "", "") is None
    assert goal.outcome(1.6, "", "").ending is Ending.ABANDONED


def test_it_keeps_to_the_selection_that_it_began_with():
    goal = armed()
    assert goal.hear_selection(0.05, 1, has_target=False) is None  # sent before the goal
    assert goal.hear_selection(0.2, 2, has_target=True) is None
    assert (
        Goal(goal.follower, goal).hear_selection(0.3, 3, has_target=True).ending.name == "NO_TARGET"
    )


@pytest.mark.parametrize("asked", [{"distance": 0.5}, {"time_limit": -1}, {"keep_alive": np.nan}])
def test_a_refusal_names_the_field(asked):
    assert refusal(Request(**asked), SETTINGS).startswith(*asked)
