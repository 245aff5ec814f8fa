"""The default controller's parameters. Costs are in seconds of travel."""

from collections import namedtuple
from dataclasses import dataclass, fields
from functools import cache
from typing import cast

from tracking_util.settings import setting


def _live(default: float, description: str, unit: str, low: float, high: float) -> float:
    return setting(default, description, unit, (low, high), live=True)


@dataclass(frozen=True)
class Settings:
    # Following
    closing: float = _live(1.1, "Speed for each metre beyond the set distance", "1/s", 0.2, 3)
    turning: float = _live(2.2, "Turn rate for each radian off", "1/s", 0.5, 5)
    slack: float = _live(0.06, "Error of distance that is not worth moving for", "m", 0.01, 0.3)
    tolerance: float = _live(0.35, "Error of distance for a better place to stand", "m", 0.1, 1)
    coast: float = _live(1.0, "How long a hidden walker is followed before the search", "s", 0, 5)
    wait: float = _live(2.5, "How long it waits for a standing target who is hidden", "s", 0, 30)
    # People
    personal_space: float = _live(0.4, "Gap to people within which it slows down", "m", 0.15, 1.5)
    least_gap: float = _live(0.1, "Gap at which it waits rather than pass", "m", 0.1, 0.14)
    front_gap: float = _live(0.15, "Further gap at which it stops before somebody", "m", 0.15, 0.5)
    passing_speed: float = _live(0.25, "Speed at the least gap", "m/s", 0.05, 0.7)
    standing_speed: float = _live(0.3, "Speed below which somebody stands", "m/s", 0.05, 0.6)
    settling: float = _live(1.0, "Standing after which somebody has not just paused", "s", 0.2, 5)
    memory: float = _live(5.0, "How long somebody who stood is remembered unseen", "s", 1, 60)
    extrapolation: float = _live(1.5, "How long a walker is taken to go straight on", "s", 0.5, 5)
    look_lasts: float = _live(3.0, "How long nobody is expected where it has looked", "s", 0, 10)
    spin_rate: float = _live(0.6, "Turn rate after which it looks both ways", "rad/s", 0.2, 2)
    # The map and the route
    mapping_time: float = _live(0.5, "How long a mark stays alone to become a wall", "s", 0.1, 5)
    wall_reach: float = _live(0.4, "How far a wall is presumed to go on unseen", "m", 0, 1)
    margin: float = _live(0.09, "Planned gap to obstacles; more than the guard's", "m", 0.05, 0.6)
    comfort: float = _live(0.3, "Further gap that it keeps where it can", "m", 0.05, 1)
    viewing_distance: float = _live(0.5, "Gap from which it sees what blocks it", "m", 0.1, 2)
    plan_period: float = _live(0.29, "Time between two routes", "s", 0.05, 1)
    route_loyalty: float = _live(1.2, "How many times dearer it is to change route", "", 1, 3)
    unknown_cost: float = _live(3.5, "Cost of floor that it has not seen", "s/m", 0, 50)
    wall_cost: float = _live(12.0, "Cost of a place where a wall may go on", "s/m", 0, 100)
    tight_cost: float = _live(5.0, "Cost of passing at the margin", "s/m", 0, 50)
    mark_cost: float = _live(3.0, "Cost of a mark that may have gone; it grows", "s/m", 0, 100)
    closed_cost: float = _live(400.0, "Cost of going through a wall", "s/m", 50, 2000)
    barrier_cost: float = _live(30.0, "The same, for what it sees the target over", "s/m", 10, 2000)
    distance_cost: float = _live(12.0, "Cost of standing too far from the target", "s/m", 2, 50)
    hidden_cost: float = _live(8.0, "Cost of standing where the target is hidden", "s", 0, 50)
    doorway_cost: float = _live(2.5, "Cost of standing where nobody can pass", "s", 0, 50)
    # Trajectories
    horizon: float = _live(2.4, "Length of a trajectory", "s", 1, 5)
    first_turn: float = _live(0.4, "Turn that may be left when it sets off", "rad", 0.2, 1)
    widest_turn: float = _live(1.0, "Turn from which it stops and spins", "rad", 1, 1.6)
    arrival: float = _live(0.6, "End of a route, on which its direction fades", "m", 0.1, 2)
    opening: float = _live(0.03, "Room that a metre must gain in a tight spot", "m/m", 0, 0.2)
    heading_weight: float = _live(0.65, "Cost of facing off the route", "s/rad", 0, 5)
    view_weight: float = _live(1.3, "Cost of losing the target from view", "s", 0, 10)
    people_weight: float = _live(4.0, "Cost of being in a walker's way", "s/m", 0, 20)
    obstruction: float = _live(0.6, "Speed that standing in their way counts as", "m/s", 0, 2)
    effort_weight: float = _live(0.8, "Share of the route's costs that it feels", "", 0, 1)
    smoothness_weight: float = _live(0.07, "Cost of turning, and of a new choice", "s/rad", 0, 2)
    # Being stuck
    impatience: float = _live(0.7, "Stall after which comfort and the view fade", "s", 0.1, 10)
    yield_after: float = _live(2.0, "Stall after which it makes room", "s", 0.5, 30)
    yield_for: float = _live(7.0, "Longest time of making room", "s", 1, 30)
    yield_reach: float = _live(15.0, "Cost of the dearest way to make room", "s", 3, 60)
    # Searching
    search_time: float = _live(60.0, "Search before it goes back and waits", "s", 0, 600)
    search_period: float = _live(0.29, "Time between two choices of a viewpoint", "s", 0.05, 2)
    search_reach: float = _live(60.0, "Cost of the dearest way to a viewpoint", "s", 5, 300)
    slowest_walk: float = _live(0.35, "Least speed of somebody who is lost", "m/s", 0.1, 0.8)
    fastest_walk: float = _live(1.25, "Greatest speed of somebody who is lost", "m/s", 0.8, 2.5)
    errand: float = _live(6.0, "Length that makes a walk e times less likely", "m", 1, 30)
    course_time: float = _live(0.35, "Time in which it learns a walker's direction", "s", 0.1, 2)
    persistence: float = _live(1.6, "How strongly a walker keeps their direction", "", 0, 10)
    heeding: float = _live(0.75, "Share of people who wait for a robot that lags", "", 0, 1)
    lead: float = _live(3.8, "Usual lead over the robot at which they wait", "m", 1, 8)
    reaction: float = _live(5.0, "Mean time in which people stop or walk on", "s", 0.5, 20)
    exceptions: float = _live(0.1, "Relative rate at which people break a habit", "", 0, 1)
    foresight: float = _live(1.0, "How far ahead of a walker a look is aimed", "s", 0, 5)
    detection_time: float = _live(0.3, "Mean time to detect somebody in view", "s", 0.05, 2)
    forgetting: float = _live(45.0, "Time in which what a look has shown fades", "s", 5, 300)
    surprise: float = _live(0.05, "Chance that they have come back unseen", "", 0, 1)
    look_cost: float = _live(3.5, "Cost of any look; more favours likely places", "s", 0.5, 30)
    look_from: float = _live(1.1, "Least way from a viewpoint to what it shows", "m", 0.5, 3)
    later_looks: float = _live(0.3, "Worth of what shows only after another turn", "", 0, 1)
    approach_worth: float = _live(0.8, "Worth of nearing what does not show yet", "", 0, 3)
    search_attention: float = _live(0.4, "Share of view_weight on the way to a look", "", 0, 1)
    stop_cost: float = _live(3.0, "Cost of stopping for a look", "s²/m", 0, 20)
    loyalty: float = _live(1.8, "How many times better a new viewpoint must be", "", 1, 5)
    candidate: float = _live(0.15, "Probability from which it looks at somebody", "", 0.05, 1)
    inspection: float = _live(8.0, "Longest look at them, times their odds", "s", 0, 30)


Numbers = namedtuple("Numbers", [field.name for field in fields(Settings)])  # type: ignore[misc]


@cache
def numbers(settings: Settings) -> Settings:
    """The same as a named tuple, which compiled functions can read."""
    return cast(Settings, Numbers(*map(float, vars(settings).values())))


def changed(values: Settings, **changes: float) -> Settings:
    """Of what `numbers` gave."""
    return cast(Settings, cast(Numbers, values)._replace(**changes))
