"""Short tracks of everyone but the target, so that a known stranger is never adopted."""

import math
from dataclasses import dataclass

from tracking_models.arrays import Array
from turtlebot_tracking.ranging.motion import Motion
from turtlebot_tracking.tracking.frames import Person
from turtlebot_tracking.tracking.gallery import Gallery

TRACK_LIFE = 1.0  # s unseen, after which only their looks are remembered
STILL_LIFE = 6.0  # s, for someone standing at a known place
MOST = 24
SAME = 0.5  # least likeness between two sightings on one track


@dataclass(eq=False)
class Bystander:
    person: Person
    time: float
    gallery: Gallery
    motion: Motion | None = None
    together: int = 0  # sightings while the target was surely elsewhere
    resemblances: int = 0  # consecutive sightings in which they could be the target

    @property
    def is_stranger(self) -> bool:
        return self.together >= 2

    def affinity(self, person: Person, time: float) -> float:
        """How well `person` continues this track: 0 not at all, 2 perfectly."""
        gap = time - self.time
        if self.motion and person.fix:
            standing = math.hypot(*self.motion.velocity) < 0.2
            if gap > (STILL_LIFE if standing else TRACK_LIFE):
                return 0.0
            near = 1 - self.motion.surprise(min(time, self.time + TRACK_LIFE), *person.fix)
        else:
            near = self.person.box.grown(1.2).overlap(person.box.grown(1.2)) - 0.2
            near *= gap <= TRACK_LIFE
        alike = self.gallery.likeness(person.looks)
        return near + alike if near > 0 and alike > SAME else 0.0

    def move_to(self, person: Person, time: float) -> None:
        self.person, self.time = person, time
        if person.fix and self.motion:
            self.motion.update(time, *person.fix)
        else:
            self.motion = Motion(time, person.fix.place) if person.fix else None


class Bystanders:
    def __init__(self) -> None:
        self._tracks: list[Bystander] = []

    def claim(self, person: Person, time: float) -> float:
        """How well `person` continues the track of a known stranger."""
        return max((b.affinity(person, time) for b in self._tracks if b.is_stranger), default=0.0)

    def rival(self, looks: Array) -> float:
        """The greatest likeness to any known stranger."""
        return max((b.gallery.likeness(looks) for b in self._tracks if b.is_stranger), default=0.0)

    def update(self, people: list[Person], time: float) -> list[Bystander]:
        """Each person's track, in the same order."""
        pairs = [(b.affinity(person, time), person, b) for b in self._tracks for person in people]
        tracks: dict[Person, Bystander] = {}
        for affinity, person, track in sorted(pairs, key=lambda pair: -pair[0]):
            if affinity > 0 and person not in tracks and track not in tracks.values():
                tracks[person] = track
                track.gallery.add(person.looks)
        for person in people:
            if person not in tracks:
                tracks[person] = Bystander(person, time, Gallery(person.looks, size=6))
                self._tracks.append(tracks[person])
            tracks[person].move_to(person, time)
        kept = [b for b in self._tracks if b.is_stranger or time - b.time <= TRACK_LIFE]
        self._tracks = sorted(kept, key=lambda track: -track.time)[:MOST]
        return [tracks[person] for person in people]

    def remove(self, track: Bystander) -> None:
        self._tracks.remove(track)
