import csv

import numpy as np
import pytest

from tracking_simulation.scoring import summary
from tracking_simulation.scoring.judge import judge
from tracking_simulation.scoring.moment import Moment
from tracking_simulation.worlds.scenario import scenario_of
from tracking_util.pose import Pose, Velocity

ROOM = {"room": [[-5, -3], [9, 3]], "target": {"path": [[2, 0]]}}


def report(robot, stranger, command=0.0, seen=lambda t: True, arrived=True):
    """The robot and a stranger move along x, and the target stays 1.2 m ahead of the robot."""
    moments = [
        Moment(
            time=t,
            robot=Pose(robot(t), 0),
            height=0,
            walkers=[np.array([robot(t) + 1.2, 0]), np.array([stranger(t), 0.2])],
            command=Velocity(command),
            status="",
            state="following",
            reported=(1.2, 0) if seen(t) else None,
            reason="",
            arrived=arrived,
        )
        for t in np.arange(50) / 10
    ]
    return judge(scenario_of(ROOM, "=test", 0), moments, "").report


@pytest.mark.parametrize(
    ("robot", "stranger", "command", "drove", "walked"),
    [
        (lambda t: 0.5 * t, lambda t: 2.0, 0.5, 1, 0),
        (lambda t: 0.5 * t, lambda t: 2.0, 0.0, 1, 0),
        (lambda t: 0.3 * t, lambda t: 3 - t, 0.3, 1, 0),
        (lambda t: 0.3 * t, lambda t: 3 - t, 0.0, 0, 1),
        (lambda t: 0.0, lambda t: 3 - t, 0.0, 0, 1),
        (lambda t: 0.3 * t, lambda t: t - 2, 0.3, 0, 1),
    ],
    ids=["at one who stands", "braking too late", "head on", "braking", "standing", "from behind"],
)
def test_it_tells_who_made_a_contact_and_fails_both(robot, stranger, command, drove, walked):
    scores = report(robot, stranger, command)
    assert (scores["drove_into"], scores["walked_into"], scores["success"]) == (
        drove,
        walked,
        False,
    )


def test_it_times_searches_and_personal_space():
    scores = report(lambda t: 0, lambda t: -0.7 if t < 1 else -3, seen=lambda t: not 2 <= t < 3.5)
    assert (scores["found_again_after_s"], scores["personal_space_s"]) == ([1.5], 1.0)
    assert scores["success"]


def test_a_run_fails_if_the_target_never_gets_to_the_end():
    scores = report(lambda t: 0, lambda t: -3, arrived=False)
    assert scores["failures"] == ["the target did not get to the end in time"]


def test_the_summary_gives_wilsons_interval_and_keeps_names_as_text(tmp_path):
    good, bad = report(lambda t: 0, lambda t: -3), report(lambda t: 0, lambda t: 3 - t)
    reports = [good] * 92 + [{**bad, "scenario": "<b>$x_$"}] * 8
    assert summary.row("all", reports)[1:3] == ["92 of 100", "85% to 96%"]
    summary.write(reports, tmp_path, has_videos=True)
    assert next(csv.DictReader((tmp_path / "runs.csv").open()))["scenario"] == "'=test"
    page = (tmp_path / "index.html").read_text()
    assert "<b>" not in page
    assert page.count('href="%3Cb%3E%24x_%24-0/video.mp4"') == 8


def stuck(**held):
    """The robot stands for 5 s, 3 m from the target."""
    fields = {"reported": (3.0, 0.0), "walkers": [np.array([3.0, 0])], "state": "blocked"} | held
    still = {"height": 0, "command": Velocity(), "status": "", "reason": "", "arrived": True}
    moments = [Moment(t / 10, Pose(), **still, **fields) for t in range(50)]
    box = {"vary": False, "furniture": [{"kind": "box", "at": [0.5, 0.45]}]}
    return judge(scenario_of(ROOM | box, "", 0), moments, "").report


@pytest.mark.parametrize(
    ("held", "activity", "cause"),
    [
        ({}, "standing", "it stood with nothing in its way"),
        ({"mark": np.array([0.3, -0.1])}, "held_by_stale_mark", "a mark on empty floor"),
        ({"mark": np.array([0.3, 0.25])}, "held_by_obstacle", "held by an obstacle"),
        ({"reported": None}, "target_refused", "did not recognise"),
        ({"reported": None, "walkers": [np.array([-3.0, 0])]}, "searching", "did not find"),
        (
            {"reported": None, "walkers": np.array([[3, 0], [0.6, 0]])},
            "held_by_people",
            "by people",
        ),
    ],
)
def test_the_cause_is_what_took_the_time(held, activity, cause):
    scores = stuck(**held)
    assert scores[f"{activity}_s"] == 5
    assert cause in scores["cause"]
