"""Where a run's time went."""

import math
from collections import Counter
from enum import StrEnum, auto
from itertools import pairwise

import shapely

from tracking_simulation.engines.stack import ENDED, SELECTING, WAITING
from tracking_simulation.scoring.moment import Moment
from tracking_simulation.timing import FRAME_PERIOD
from tracking_simulation.worlds.furniture import tree_of
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.arrays import Array
from tracking_util.pose import wrapped

CLOSE_ENOUGH = 0.5  # m beyond the set distance
HELD, CREEPING, TURNING = 0.08, 0.31, 0.4  # m/s, m/s and rad/s
CROWDED = 0.5  # m from somebody's body
OWN_MARK = 0.2  # m from a thing; for a drop, the costmap adds a margin


class Activity(StrEnum):
    WITH_TARGET = auto()
    CATCHING_UP = auto()
    HELD_BY_PEOPLE = auto()
    HELD_BY_STALE_MARK = auto()
    HELD_BY_OBSTACLE = auto()
    CREEPING = auto()
    STANDING = auto()
    SEARCHING = auto()
    TARGET_REFUSED = auto()
    WRONG_TARGET = auto()
    IDLE = auto()


CAUSES = {
    Activity.CATCHING_UP: "it had not caught up",
    Activity.HELD_BY_PEOPLE: "it was held by people",
    Activity.HELD_BY_STALE_MARK: "it was held by a mark on empty floor",
    Activity.HELD_BY_OBSTACLE: "it was held by an obstacle",
    Activity.CREEPING: "it was slowed by the creep",
    Activity.STANDING: "it stood with nothing in its way",
    Activity.SEARCHING: "it did not find the target",
    Activity.TARGET_REFUSED: "it saw the target, but did not recognise them",
    Activity.WRONG_TARGET: "it followed something else",
    Activity.IDLE: "it had no goal or no usable input",
}


def activities(
    scenario: Scenario, moments: list[Moment], in_plain_view: Array, gaps_to_people: Array
) -> list[Activity]:
    """One for each moment."""
    things = tree_of([b for b in scenario.obstacles if b.bottom < scenario.hardware.height + 0.1])

    def activity(before: Moment, now: Moment, is_in_view: bool, gap: float) -> Activity:
        if now.state in (SELECTING, WAITING, ENDED):
            return Activity.IDLE
        if now.is_astray:
            return Activity.WRONG_TARGET
        if now.reported and now.reported[0] < scenario.distance + CLOSE_ENOUGH:
            return Activity.WITH_TARGET
        if is_in_view and not now.reported:
            return Activity.TARGET_REFUSED
        speed = before.robot.to_local(now.robot.place)[0] / FRAME_PERIOD
        if speed < HELD and gap < CROWDED:
            return Activity.HELD_BY_PEOPLE
        if speed < HELD and now.mark is not None:
            is_real = len(things.query(shapely.points(now.mark), "dwithin", OWN_MARK))
            return Activity.HELD_BY_OBSTACLE if is_real else Activity.HELD_BY_STALE_MARK
        if HELD <= speed < CREEPING and now.faces_unseen_floor:
            return Activity.CREEPING
        if not now.reported:
            return Activity.SEARCHING
        turn = abs(wrapped(now.robot.yaw - before.robot.yaw)) / FRAME_PERIOD
        return Activity.STANDING if speed < HELD and turn < TURNING else Activity.CATCHING_UP

    spent = list(map(activity, [moments[0], *moments], moments, in_plain_view, gaps_to_people))
    for index, (before, now) in enumerate(pairwise(moments), 1):
        if before.reported and not now.reported and now.status == before.status:  # a late image
            spent[index] = spent[index - 1]
    return spent


def seconds(spent: list[Activity]) -> dict[str, float]:
    return {f"{kind}_s": FRAME_PERIOD * spent.count(kind) for kind in Activity}


def main_delay(spent: list[Activity]) -> str:
    """What took most of the time since the robot was last with its target for a second."""
    frames, since = math.ceil(1 / FRAME_PERIOD), len(spent)
    while since and set(spent[max(since - frames, 0) : since]) != {Activity.WITH_TARGET}:
        since -= 1
    counts = Counter(kind for kind in spent[since:] if kind in CAUSES)
    return CAUSES[counts.most_common(1)[0][0]] if counts else ""
