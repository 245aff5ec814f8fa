"""The other people: where they will be, and how fast the robot may pass them."""

import math
from collections.abc import Sequence

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.following.controller import BODY, ControllerContext, Person

STANDING = 0.3  # m/s; a track's velocity is no surer than this
MEMORY = 8.0  # s for which somebody who stood is taken to be still there, out of view
CONFIRMED = 0.7  # s of detections
DETECTION = 0.25  # s since the last one, within which a track is being detected
HORIZON = 1.5  # s for which a walker is taken to keep going
TIMES = np.linspace(0.1, HORIZON, 8)
LEAST_GAP = 0.1  # m; the robot waits rather than pass closer
PASSING_SPEED = 0.25  # m/s at that gap
PLAIN_SIGHT = (0.9, 3.0)  # m between which somebody in view is sure to have a track


def is_standing(person: Person) -> bool:
    return bool(np.hypot(*person.velocity) < STANDING)


class Bystanders:
    def __init__(self, context: ControllerContext) -> None:
        self._radius, self._half_view = context.robot.half_width, context.camera.half_view
        self.people: list[Person] = []
        self._stood: dict[int, Array] = {}  # where each was last seen to stand
        self._watched: dict[int, float] = {}  # s for which each track has been seen

    def update(self, tracked: Sequence[Person], pose: Pose, elapsed: float) -> None:
        """The camera loses people just as the robot comes alongside them."""
        self._watched = {
            p.id: self._watched.get(p.id, 0) + elapsed * (p.unseen < DETECTION)
            for p in [*self.people, *tracked]
        }
        # A track that was seen only for a moment was more likely a false detection.
        tracked = [
            self._steadied(p) for p in tracked if p.is_seen or self._watched[p.id] > CONFIRMED
        ]

        def is_remembered(person: Person) -> bool:
            reach, bearing = pose.polar(person.place)
            is_gone = PLAIN_SIGHT[0] < reach < PLAIN_SIGHT[1] and abs(bearing) < self._half_view / 2
            is_tracked = any(
                other.id == person.id or math.dist(other.place, person.place) < BODY
                for other in tracked
            )
            is_sure = is_standing(person) and self._watched[person.id] > CONFIRMED
            return is_sure and person.unseen < MEMORY and not (is_gone or is_tracked)

        kept = [p._replace(unseen=p.unseen + elapsed) for p in self.people if is_remembered(p)]
        self.people = [*tracked, *kept]
        self._stood = {number: at for number, at in self._stood.items() if number in self._watched}

    def _steadied(self, person: Person) -> Person:
        """Somebody who stands seems to move as the image's edge cuts them off, and then coasts."""
        if person.unseen < DETECTION:
            if is_standing(person):
                self._stood[person.id] = person.place
            return person
        stood, last = self._stood.get(person.id), person.place - person.unseen * person.velocity
        if stood is not None and math.dist(stood, last) < 2 * BODY:
            return person._replace(place=stood, velocity=np.zeros(2))
        return person

    def forget_at(self, target: Array) -> None:
        """Until the target is recognised, its track is among the others, and is remembered."""
        self.people = [p for p in self.people if p.is_seen or math.dist(p.place, target) > 3 * BODY]

    def lanes(self, robot: Array) -> list[Array]:
        """Of those who stand or come towards the robot. For one who crosses it only slows down."""
        lanes = []
        for person in self.people:
            towards, velocity = robot - person.place, person.velocity
            if is_standing(person):
                lanes.append(np.array([person.place, person.place]))
            elif towards @ velocity > 0.8 * np.hypot(*towards) * np.hypot(*velocity):
                lanes.append(np.array([person.place, person.place + HORIZON * velocity]))
        return lanes

    def speed_limit(self, pose: Pose, wanted: float, personal_space: float) -> float:
        """The fastest at which it passes nobody too closely: the closer, the slower."""
        if not self.people or wanted <= 0:
            return wanted
        places = pose.to_local(np.array([person.place for person in self.people]))
        moving = [person.velocity * (not is_standing(person)) for person in self.people]
        walks = places + TIMES[:, None, None] * Pose(yaw=pose.yaw).to_local(np.array(moving))
        speeds = np.linspace(0, wanted, 15)
        ahead = walks[..., 0] - speeds[:, None, None] * TIMES[:, None]
        # Slowing down does nothing for somebody who is behind.
        centres = np.where(ahead > 0, np.hypot(ahead, walks[..., 1]), np.inf).min(1)
        # Somebody who is only remembered may have gone, so they slow the robot but do not stop it.
        least = [LEAST_GAP if person.unseen > HORIZON else -np.inf for person in self.people]
        each = np.maximum(centres - BODY - self._radius, least)
        gaps = each.min(1)
        allowed = np.interp(gaps, (LEAST_GAP, personal_space), (PASSING_SPEED, 0.7), 0, np.inf)
        # A walker is let pass first, if that leaves them more room.
        walking = each[:, [not is_standing(person) for person in self.people]]
        yields = (walking >= np.minimum(walking[0], personal_space) - LEAST_GAP / 2).all(1)
        return float(speeds[np.logical_and.accumulate((speeds <= allowed) & yields)].max())
