"""Which legs in the laser belong to which of the camera's tracks."""

import math

import numpy as np

from tracking_util.pose import Pose
from turtlebot_tracking.tracking.people.association import best_assignment
from turtlebot_tracking.tracking.people.leg_tracks import LegTrack
from turtlebot_tracking.tracking.people.track import Track
from turtlebot_tracking.tracking.settings import PeopleSettings
from turtlebot_tracking.tracking.states import LATELY


def _slack(
    time: float, robot: Pose, track: Track, legs: LegTrack, settings: PeopleSettings
) -> float:
    """The metres by which they are near enough. It takes more to call furniture a person.

    However roughly the camera ranges somebody, it knows their bearing.
    """
    floor = track.on_floor
    if floor is None or abs(time - legs.time) > LATELY or not floor.is_fresh(time):
        return 0.0
    if legs.id:
        reach = settings.elbow_room + floor.noise
    else:
        reach = settings.gate * (floor.measurements > 2 and floor.noise <= settings.position_noise)
    place = legs.expected(time)
    ray = Pose(robot.x, robot.y, robot.yaw + robot.polar(track.person.fixes[0].place)[1])
    aside = abs(ray.to_local(place)[1]) * reach / settings.elbow_room
    return reach - math.hypot(math.dist(floor.expected(time), place), aside)


def link(
    time: float,
    robot: Pose,
    tracks: list[Track],
    seen: list[Track],
    legs: list[LegTrack],
    settings: PeopleSettings,
) -> None:
    """Those whom the camera has `seen` name the legs at their place. The rest keep theirs."""
    ranged = [track for track in seen if track.person.is_detected and track.person.fixes]
    slack = np.array(
        [[_slack(time, robot, track, one, settings) for one in legs] for track in ranged]
    )
    owners = {legs[column]: ranged[row] for row, column in best_assignment(slack)[1]}
    were_free = set(owners) - {track.legs for track in tracks}
    for track in tracks:
        if track.legs and (track in ranged or track.legs in owners):
            if track.legs not in owners:  # they have parted, so those may be a table's
                track.legs.id, track.legs.walked = None, 0.0
            track.legs = None
    for one, track in owners.items():
        if one.id and one in were_free:
            track.id = min(track.id, one.id)  # the older
        track.legs, one.id, one.alive_at, one.may_have_slipped = one, track.id, time, False
    for track in tracks:
        track.carried = track.legs.certainty if track.legs and track not in seen else None
        if track.legs:
            track.legs.certainty = 1.0


def carry(time: float, tracks: list[Track], legs: list[LegTrack]) -> None:
    """Legs place whom the camera does not see, or ranges only roughly."""
    for track in tracks:
        if not (track.legs and track.legs.id and track.legs in legs):
            track.legs = track.carried = None
        elif (floor := track.on_floor) and (
            time - track.seen_at > LATELY or floor.noise > 2 * track.legs.noise
        ):
            floor.take_over(track.legs)
