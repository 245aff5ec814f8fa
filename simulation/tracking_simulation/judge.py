"""Scores from ground truth, which the nodes never see."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from tracking_simulation import turtlebot
from tracking_simulation.scenario import Scenario
from tracking_simulation.walkers import BODY
from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity

DISTANCE = 1.2  # m
TOUCH = 0.003  # m
FACING = math.radians(20)
ASTRAY = 0.8  # m between where the target is and where it is reported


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


def clearance(scenario: Scenario, moment: Moment) -> float:
    place = moment.robot.place
    gaps = [np.hypot(*b.offset(place)) for b in scenario.blocks if b.bottom < turtlebot.HEIGHT]
    gaps += [math.dist(place, walker) - BODY for walker in moment.walkers if walker is not None]
    return float(min(gaps)) - turtlebot.RADIUS


def in_view(scenario: Scenario, moment: Moment) -> bool:
    """Whether the target's centre is in the camera's field, with nothing solid between."""
    target, (x, y, height) = moment.walkers[0], turtlebot.CAMERA
    if target is None:
        return False
    x, y = moment.robot.to_world(np.array([x, y]))
    camera = Pose(x, y, moment.robot.yaw)
    line = np.linspace(camera.place, target, 100)
    screens = [b for b in scenario.blocks if b.bottom < height < b.top and b.width > 0.06]
    within = abs(camera.polar(target)[1]) < turtlebot.FIELD_OF_VIEW / 2
    return within and not any(block.covers(line) for block in screens)


def is_astray(moment: Moment) -> bool:
    """Whether the reported target is nearer to someone else, or far from the true one."""
    if moment.reported is None:
        return False
    reach, bearing = moment.reported
    place = moment.robot.to_world(reach * np.array([math.cos(bearing), math.sin(bearing)]))
    gaps = [math.inf if walker is None else math.dist(place, walker) for walker in moment.walkers]
    # Past the reach of depth the range is only judged from the feet.
    return gaps[0] > min(gaps) or gaps[0] > ASTRAY + 0.3 * max(reach - 3.7, 0)


def report(scenario: Scenario, moments: list[Moment], result: str) -> dict[str, Any]:
    """`result` is the sentence with which the goal ended, if it did."""
    period, last = turtlebot.FRAME_PERIOD, moments[-1]
    gaps = np.array([clearance(scenario, moment) for moment in moments])
    touching = np.concatenate([[False], gaps < TOUCH])
    present = [m for m in moments if m.walkers[0] is not None]
    targets = [m.walkers[0] for m in moments if m.walkers[0] is not None]
    polar = np.array(
        [m.robot.polar(at) for m, at in zip(present, targets, strict=True)] or [(0, 0)]
    )
    steps = [a.robot.to_local(b.robot.place)[0] for a, b in pairwise(moments)]
    jerks = np.diff(np.array([0, 0, *steps]) / period, 2) / period**2
    scores = {
        "collisions": int((touching[1:] & ~touching[:-1]).sum()),
        "fell": any(m.height < -0.03 or scenario.floor_height(m.robot.place) < 0 for m in moments),
        "wrong_target_s": period * sum(map(is_astray, moments)),
        "in_view_share": sum(in_view(scenario, m) for m in present) / max(len(present), 1),
        "distance_error_m": float(np.abs(polar[:, 0] - DISTANCE).mean()),
        "max_distance_m": float(polar[:, 0].max()),
        "min_clearance_m": float(gaps.min()),
        "jerk_rms": float(np.sqrt(np.mean(jerks**2))),
        "target_walked_m": sum(math.dist(*ends) for ends in pairwise(targets)),
        "duration_s": last.time,
    }
    faults = {
        "it touched something": scores["collisions"] > 0,
        "it fell": scores["fell"],
        "it followed something else": scores["wrong_target_s"] >= 1 - 1e-6,
        "it fell too far behind": scores["max_distance_m"] > scenario.most_behind,
    }
    if scenario.ends_following:
        there = abs(polar[-1, 0] - DISTANCE) <= 0.5 and abs(polar[-1, 1]) < FACING
        faults["it did not end facing the target at the set distance"] = not there or bool(result)
    else:
        faults["it did not stop and say why"] = not result or abs(steps[-1]) > 1e-3
    failures = [fault for fault, happened in faults.items() if happened]
    rounded = {key: round(v, 3) if isinstance(v, float) else v for key, v in scores.items()}
    named = {"scenario": scenario.name, "seed": scenario.seed}
    return {**named, "success": not failures, "failures": failures, **rounded, "result": result}
