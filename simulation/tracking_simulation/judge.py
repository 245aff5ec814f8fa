"""Scores from ground truth, which the nodes never see."""

import math
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from tracking_simulation import turtlebot
from tracking_simulation.furniture import offsets
from tracking_simulation.scenario import Scenario
from tracking_simulation.walkers import BODY
from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity

PERIOD = turtlebot.FRAME_PERIOD
TOUCH = 0.003  # m
FACING = math.radians(20)
ASTRAY = 0.8  # m between where the target is and where it is reported
PERSONAL_SPACE = 0.4  # m from a person's body
STANDING = 0.05  # m/s
LOSS = 1.0  # s without the target that count as having lost them
PLAIN_SIGHT = 2.0  # s in view and unreported, from which a loss is the tracker's


@dataclass(frozen=True)
class Moment:
    time: float
    robot: Pose
    height: float
    walkers: list[Array | None]  # the target first; None once gone
    command: Velocity
    status: str
    state: str
    reported: tuple[float, float] | None  # range and bearing
    reason: str
    arrived: bool  # the target has come to the end of its path


def _gaps_to_things(scenario: Scenario, moments: list[Moment]) -> Array:
    places = np.array([moment.robot.place for moment in moments])
    low = [block for block in scenario.blocks if block.bottom < turtlebot.HEIGHT]
    return np.linalg.norm(offsets(low, places), axis=-1).min(1) - turtlebot.RADIUS


def _gaps_to_walkers(moments: list[Moment]) -> Array:
    """(moments, walkers)."""
    centres = [
        [math.inf if at is None else math.dist(m.robot.place, at) for at in m.walkers]
        for m in moments
    ]
    return np.array(centres) - BODY - turtlebot.RADIUS


def _onsets(gaps: Array) -> Array:
    """The indices at which a contact begins."""
    return np.argwhere(np.diff((gaps < TOUCH).astype(int), axis=0, prepend=0) > 0)


def walked_into(before: Moment, now: Moment, walker: int) -> bool:
    """Whether they came at a robot that stood, went away from them, or braked and was slower."""
    start, end = before.walkers[walker], now.walkers[walker]
    if start is None or end is None:
        return False
    towards = (end - now.robot.place) / max(math.dist(end, now.robot.place), 1e-6)
    travel = (now.robot.place - before.robot.place) / PERIOD
    robots, theirs = travel @ towards, (start - end) @ towards / PERIOD
    brakes = abs(before.command.linear) < np.hypot(*travel) - STANDING
    return bool(theirs > 0 and (robots < STANDING or (brakes and theirs > robots)))


def in_view(scenario: Scenario, moments: list[Moment]) -> Array:
    """Whether the target's centre is in the camera's field, with nothing solid between."""
    height = turtlebot.CAMERA[2]
    screens = [b for b in scenario.blocks if b.bottom < height < b.top and b.width > 0.06]

    def sees(robot: Pose, target: Array | None) -> bool:
        camera = turtlebot.camera_pose(robot)
        if target is None or abs(camera.polar(target)[1]) >= turtlebot.FIELD_OF_VIEW / 2:
            return False
        line = np.linspace(camera.place, target, 100)
        return bool(np.abs(offsets(screens, line)).max(-1).min() > 1e-9)

    return np.array([sees(moment.robot, moment.walkers[0]) for moment in moments])


def _errors(moment: Moment) -> list[float]:
    """From the reported place to each walker."""
    reach, bearing = moment.reported or (0.0, 0.0)
    place = moment.robot.to_world(reach * np.array([math.cos(bearing), math.sin(bearing)]))
    return [math.inf if walker is None else math.dist(place, walker) for walker in moment.walkers]


def is_astray(moment: Moment) -> bool:
    """Whether the reported target is nearer to someone else, or far from the true one."""
    if moment.reported is None:
        return False
    gaps = _errors(moment)
    # Past the reach of depth the range is only judged from the feet.
    return gaps[0] > min(gaps) or gaps[0] > ASTRAY + 0.3 * max(moment.reported[0] - 3.7, 0)


def is_on_stranger(moment: Moment) -> bool:
    return moment.reported is not None and (gaps := _errors(moment))[0] > min(gaps)


def _absences(moments: list[Moment]) -> list[int]:
    """Lengths of the runs of frames with no reported target. The last is 0 if it ends with one."""
    runs = [(has, len(list(run))) for has, run in groupby(m.reported is not None for m in moments)]
    return [length for has, length in runs[1:] if not has] + [0] * runs[-1][0] or [len(moments)]


def _scores(scenario: Scenario, moments: list[Moment], seen: Array) -> dict[str, Any]:
    things, people = _gaps_to_things(scenario, moments), _gaps_to_walkers(moments)
    contacts = len(_onsets(things)) + len(_onsets(people))
    met = sum(walked_into(moments[max(i - 1, 0)], moments[i], who) for i, who in _onsets(people))
    targets = [m.walkers[0] for m in moments if m.walkers[0] is not None]
    ranges = people[np.isfinite(people[:, 0]), 0] + BODY + turtlebot.RADIUS if targets else [0]
    steps = [a.robot.to_local(b.robot.place)[0] for a, b in pairwise(moments)]
    jerks = np.diff(np.array([0, 0, *steps]) / PERIOD, 2) / PERIOD**2
    return {
        "collisions": contacts,
        "drove_into": contacts - met,
        "walked_into": met,
        "fell": any(m.height < -0.03 or scenario.floor_height(m.robot.place) < 0 for m in moments),
        "wrong_target_s": PERIOD * sum(map(is_astray, moments)),
        "on_stranger_s": PERIOD * sum(map(is_on_stranger, moments)),
        "in_view_share": float(seen.sum() / max(len(targets), 1)),
        "distance_error_m": float(np.abs(np.subtract(ranges, scenario.distance)).mean()),
        "max_distance_m": float(max(ranges)),
        "min_clearance_m": float(min(things.min(), people.min())),
        "personal_space_s": PERIOD * int((people.min(1) < PERSONAL_SPACE).sum()),
        "found_again_after_s": [
            round(PERIOD * length, 1)
            for length in _absences(moments)[:-1]
            if length >= LOSS / PERIOD
        ],
        "jerk_rms": float(np.sqrt(np.mean(jerks**2))),
        "target_walked_m": sum(math.dist(*ends) for ends in pairwise(targets)),
        "duration_s": moments[-1].time,
    }


def _failures(
    scenario: Scenario, moments: list[Moment], scores: dict[str, Any], result: str
) -> list[str]:
    last = moments[-1]
    faults = {
        "it touched something": scores["drove_into"] > 0,
        "someone walked into it": scores["walked_into"] > 0,
        "it fell": scores["fell"],
        "it followed something else": scores["wrong_target_s"] >= 1 - 1e-6,
        "it fell too far behind": scores["max_distance_m"] > scenario.most_behind,
    }
    if scenario.ends_following:
        places = [m.robot.polar(m.walkers[0]) for m in moments if m.walkers[0] is not None]
        reach, bearing = places[-1] if places else (0, 0)
        there = abs(reach - scenario.distance) <= 0.5 and abs(bearing) < FACING
        faults["it did not end facing the target at the set distance"] = not there or bool(result)
        out_of_time = scenario.duration is None and not (last.arrived or result)
        faults["the target did not get to the end in time"] = out_of_time
    else:
        step = math.dist(last.robot.place, moments[-2].robot.place)
        faults["it did not stop and say why"] = not result or step > 1e-3
    return [fault for fault, happened in faults.items() if happened]


def _cause(moments: list[Moment], failures: list[str], seen: Array, result: str) -> str:
    """The one thing that went wrong first, in words by which failures can be sorted."""
    if not failures or not failures[0].startswith(("it fell too", "it did not end", "the target")):
        return "".join(failures[:1])
    if failures == ["it fell too far behind"]:
        return failures[0]
    if moments[-1].arrived and not result and moments[-1].state != "blocked":
        return "it had not caught up when the run ended"
    if (missing := _absences(moments)[-1]) >= 3 * LOSS / PERIOD:
        was_in_sight = PERIOD * seen[-missing:].sum() >= PLAIN_SIGHT
        return "it did not recognise the target" if was_in_sight else "it did not find the target"
    return "it was blocked" if result or moments[-1].state == "blocked" else failures[0]


def report(scenario: Scenario, moments: list[Moment], result: str) -> dict[str, Any]:
    """`result` is the sentence with which the goal ended, if it did."""
    seen = in_view(scenario, moments)
    scores = _scores(scenario, moments, seen)
    failures = _failures(scenario, moments, scores, result)
    return {
        "scenario": scenario.name,
        "seed": scenario.seed,
        "success": not failures,
        "failures": failures,
        "cause": _cause(moments, failures, seen, result),
        **{key: round(v, 3) if isinstance(v, float) else v for key, v in scores.items()},
        "result": result,
    }


def end_time(scenario: Scenario, moment: Moment, result: str, end: float) -> float:
    """When the run ends, given the earliest `end` so far."""
    if scenario.duration:
        return scenario.duration
    if moment.arrived:
        end = min(end, moment.time + (8.0 if scenario.ends_following else 30.0))
    return min(end, scenario.time_limit, moment.time + 1.5 if result else math.inf)
