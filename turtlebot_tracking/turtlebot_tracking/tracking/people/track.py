"""One person's track: where they are, in the image and on the floor, and how they look."""

import math
from copy import copy

import numpy as np

from tracking_models.gallery import Gallery
from tracking_util.arrays import Array
from tracking_util.boxes import Box
from turtlebot_tracking.sensing.motion import Motion, log_odds
from turtlebot_tracking.tracking.frames import Frame, Person
from turtlebot_tracking.tracking.people.floor_track import FloorTrack
from turtlebot_tracking.tracking.people.leg_tracks import LegTrack
from turtlebot_tracking.tracking.settings import PeopleSettings


def _pixels_per_metre(box: Box) -> float:
    """A person's box, whole or cut off at the waist, covers about a square metre."""
    return math.sqrt(box.area)


class Track:
    def __init__(self, number: int, time: float, person: Person, settings: PeopleSettings) -> None:
        self.id, self.person, self.seen_at, self._settings = number, person, time, settings
        self._height = person.box.h  # smoothed, since one box may hold half a person, or two
        self.gallery = Gallery(person.embedding, settings.track_views)
        self.sightings, self.shift = 1, np.zeros(2)  # px that the camera has moved their box
        centre = np.array(person.box.centre)
        self.in_image = Motion(time, centre, settings.position_noise, settings.agility)
        self.in_image.scale = _pixels_per_metre(person.box)
        self.on_floor = FloorTrack(time, person.fixes[0], settings) if person.fixes else None
        self.constancy = settings.same_person  # how similar their views have lately been
        self.has_jumped = False  # on the floor, in its latest sighting
        self.legs: LegTrack | None = None  # theirs in the laser
        self.carried: float | None = None  # if only those hold them, how surely since the last time

    @property
    def sensed_at(self) -> float:
        """By the camera or by the laser."""
        return max(self.seen_at, self.legs.time) if self.legs else self.seen_at

    def position(self, time: float, people: list[Person]) -> Array:
        """Log odds from where they are: on the floor where there is depth, else in the image."""
        settings, floor = self._settings, self.on_floor
        boxes = np.array([person.box for person in people])
        ranged = [bool(floor and person.fixes) for person in people]
        odds = np.zeros(len(people))
        if not all(ranged):
            centres = boxes[:, :2] + boxes[:, 2:] / 2
            odds = self.in_image.likelihood(time, centres, settings.position_noise)
        if floor:
            odds[ranged] = [floor.choose(time, one.fixes)[1] for one in people if one.fixes]
        spread = settings.height_noise * (1 + abs(time - self.seen_at))
        return odds + log_odds((np.log(boxes[:, 3] / self._height) / spread) ** 2, 1)

    def frozen(self) -> "Track":
        """A copy that later sightings leave as it is."""
        track = copy(self)
        track.in_image, track.on_floor = copy(self.in_image), copy(self.on_floor)
        return track

    def move(self, shift: Array) -> None:
        """With the picture, as the camera moves."""
        self.in_image.shift(shift)
        self.shift = self.shift + shift

    def update(
        self, frame: Frame, person: Person, others: list[Array], *, is_doubtful: bool
    ) -> None:
        """A doubtful match may be of somebody just in front, so the floor's filter ignores it."""
        time, settings, floor = frame.time, self._settings, self.on_floor
        self.shift, self.has_jumped = np.zeros(2), False
        self._height *= (person.box.h / self._height) ** settings.view_weight
        self.in_image.update(time, np.array(person.box.centre), settings.position_noise)
        self.in_image.scale = _pixels_per_metre(person.box)
        self.person, self.seen_at, self.sightings = person, time, self.sightings + 1
        if not person.fixes or (floor and is_doubtful and floor.is_fresh(time)):
            return
        self.has_jumped = bool(floor and not floor.observe(frame, person.box, person.fixes, others))
        if floor is None or floor.is_refuted(time):
            self.on_floor, self.has_jumped = FloorTrack(time, person.fixes[0], settings), False
