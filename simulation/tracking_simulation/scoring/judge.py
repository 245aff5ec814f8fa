"""Scores from ground truth, which the nodes never see."""

import math
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from tracking_simulation.robot.contacts import TOUCH, Contacts
from tracking_simulation.scoring.activity import Activity, activities, main_delay, seconds
from tracking_simulation.scoring.moment import Moment
from tracking_simulation.scoring.sight import sight_of
from tracking_simulation.timing import FRAME_PERIOD as PERIOD
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.arrays import Array

Report = dict[str, Any]
FACING = math.radians(20)
PERSONAL_SPACE = 0.4  # m from a person's body
STANDING = 0.05  # m/s
LOSS = 1.0  # s without the target that count as having lost them
BEHIND = "it fell too far behind"
UNFINISHED = "it did not end facing the target at the set distance"
LATE = "the target did not get to the end in time"


class Verdict(NamedTuple):
    report: Report
    activities: list[Activity]  # one for each moment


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


def _absences(moments: list[Moment]) -> list[int]:
    """Lengths of the runs of frames with no reported target. The last is 0 if it ends with one."""
    runs = [(has, len(list(run))) for has, run in groupby(m.reported is not None for m in moments)]
    return [length for has, length in runs[1:] if not has] + [0] * runs[-1][0] or [len(moments)]


def _ranges(moments: list[Moment]) -> list[float]:
    """To the target, for as long as they are there."""
    return [math.dist(m.robot[:2], m.walkers[0]) for m in moments if m.walkers[0] is not None]


def _scores(
    scenario: Scenario, moments: list[Moment], seen: Array, things: Array, people: Array
) -> Report:
    """`things` and `people` are the gaps to them: (moments,) and (moments, walkers)."""
    contacts = len(_onsets(things)) + len(_onsets(people))
    met = sum(walked_into(moments[max(i - 1, 0)], moments[i], who) for i, who in _onsets(people))
    targets = [m.walkers[0] for m in moments if m.walkers[0] is not None]
    ranges = _ranges(moments) or [0]
    steps = [a.robot.to_local(b.robot.place)[0] for a, b in pairwise(moments)]
    jerks = np.diff(np.array([0, 0, *steps]) / PERIOD, 2) / PERIOD**2
    return {
        "collisions": contacts,
        "drove_into": contacts - met,
        "walked_into": met,
        "fell": any(m.height < -0.03 or scenario.floor_height(m.robot.place) < 0 for m in moments),
        "wrong_target_s": PERIOD * sum(m.is_astray for m in moments),
        "on_stranger_s": PERIOD * sum(m.is_on_stranger for m in moments),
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


def _failures(scenario: Scenario, moments: list[Moment], scores: Report, result: str) -> list[str]:
    last = moments[-1]
    faults = {
        "it touched something": scores["drove_into"] > 0,
        "someone walked into it": scores["walked_into"] > 0,
        "it fell": scores["fell"],
        "it followed something else": scores["wrong_target_s"] >= 1 - 1e-6,
        BEHIND: scores["max_distance_m"] > scenario.most_behind,
    }
    if scenario.ends_following:
        places = [m.robot.polar(m.walkers[0]) for m in moments if m.walkers[0] is not None]
        reach, bearing = places[-1] if places else (0, 0)
        there = abs(reach - scenario.distance) <= 0.5 and abs(bearing) < FACING
        faults[UNFINISHED] = not there or bool(result)
        out_of_time = scenario.duration is None and not (last.arrived or result)
        faults[LATE] = out_of_time
    else:
        step = math.dist(last.robot.place, moments[-2].robot.place)
        faults["it did not stop and say why"] = not result or step > 1e-3
    return [fault for fault, happened in faults.items() if happened]


def _cause(
    scenario: Scenario, moments: list[Moment], failures: list[str], spent: list[Activity]
) -> str:
    """The one thing that went wrong first, in words by which failures can be sorted."""
    if not failures or failures[0] not in (BEHIND, UNFINISHED, LATE):
        return "".join(failures[:1])
    if failures[0] == BEHIND:
        spent = spent[: int(np.argmax(np.array(_ranges(moments)) > scenario.most_behind)) + 1]
    elif failures == [LATE]:  # no one delay did it
        spent = [kind for kind in spent if kind is not Activity.WITH_TARGET]
    return main_delay(spent) or failures[0]


def judge(scenario: Scenario, moments: list[Moment], result: str) -> Verdict:
    """`result` is the sentence with which the goal ended, if it did."""
    hardware = scenario.hardware
    contacts = Contacts(hardware.base, [b for b in scenario.blocks if b.bottom < hardware.height])
    things = contacts.gaps([moment.robot for moment in moments])
    people = np.array([contacts.gaps_to_people(m.robot, m.walkers) for m in moments])
    in_view, in_plain_view = sight_of(scenario, moments)
    spent = activities(scenario, moments, in_plain_view, people.min(1))
    scores = _scores(scenario, moments, in_view, things, people) | seconds(spent)
    failures = _failures(scenario, moments, scores, result)
    report = {
        "scenario": scenario.name,
        "seed": scenario.seed,
        "success": not failures,
        "failures": failures,
        "cause": _cause(scenario, moments, failures, spent),
        **{key: round(v, 3) if isinstance(v, float) else v for key, v in scores.items()},
        "result": result,
    }
    return Verdict(report, spent)


def end_time(scenario: Scenario, moment: Moment, result: str, end: float) -> float:
    """When the run ends, given the earliest `end` so far."""
    if scenario.duration:
        return scenario.duration
    if moment.arrived:
        end = min(end, moment.time + (8.0 if scenario.ends_following else 30.0))
    return min(end, scenario.time_limit, moment.time + 1.5 if result else math.inf)
