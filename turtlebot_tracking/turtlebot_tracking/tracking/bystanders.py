"""Short tracks of everyone but the target, so that a known stranger is never adopted."""

import math
from dataclasses import dataclass

from tracking_models.arrays import Array
from turtlebot_tracking.sensing.motion import Motion
from turtlebot_tracking.tracking.frames import Person
from turtlebot_tracking.tracking.gallery import Gallery

TRACK_LIFE = 1.0  # s unseen, after which only their looks are remembered
STILL_LIFE = 6.0  # s, for someone standing at a known place
MOST = 24
VIEWS = 6
SAME = 0.5  # least likeness between two sightings on one track
ALIKE = 0.6  # likeness from which someone could pass for another


@dataclass(eq=False)
class Bystander:
    person: Person
    time: float
    gallery: Gallery
    motion: Motion | None = None
    together: int = 0  # sightings while the target was surely elsewhere
    evidence: float = 0.0  # that this is the missing target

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
        elif gap <= TRACK_LIFE:
            near = self.person.box.grown(1.2).overlap(person.box.grown(1.2)) - 0.2
        else:
            return 0.0
        alike = self.gallery.likeness(person.looks) if near > 0 else 0.0
        return near + alike if alike > SAME else 0.0

    def move_to(self, person: Person, time: float) -> None:
        self.person, self.time = person, time
        if person.fix and self.motion:
            self.motion.update(time, *person.fix)
        else:
            self.motion = Motion(time, person.fix.place) if person.fix else None

    def seen_apart(self) -> None:
        """Only views taken while the target was elsewhere are kept: none is of the target."""
        if not self.together:
            self.gallery = Gallery(self.person.looks, VIEWS)
        self.gallery.add(self.person.looks)
        self.together, self.evidence = self.together + 1, 0.0


class Bystanders:
    def __init__(self) -> None:
        self._tracks: list[Bystander] = []

    def rival(self, looks: Array) -> float:
        """The greatest likeness to any known stranger."""
        return max((b.gallery.likeness(looks) for b in self._tracks if b.is_stranger), default=0.0)

    def may_be_merged_with(self, person: Person, time: float) -> bool:
        """Whether a look-alike has just vanished beside them: two who overlap detect as one."""
        return any(
            track.is_stranger
            and 0 < time - track.time <= TRACK_LIFE
            and track.person.box.grown(1.3).overlap(person.box) > 0.1
            and track.gallery.likeness(person.looks) > ALIKE
            for track in self._tracks
        )

    def update(self, people: list[Person], time: float, missing: Gallery | None) -> list[Bystander]:
        """Each person's track, in the same order. `missing` is the target's gallery, if it is."""

        def affinity(track: Bystander, person: Person) -> float:
            fit = track.affinity(person, time)
            # Without depth, a track slips easily from a stranger to the target beside them.
            if fit and missing and track.is_stranger and not person.fix:
                return fit * (track.gallery.likeness(person.looks) > missing.likeness(person.looks))
            return fit

        pairs = [(affinity(b, person), person, b) for b in self._tracks for person in people]
        tracks: dict[Person, Bystander] = {}
        for fit, person, track in sorted(pairs, key=lambda pair: -pair[0]):
            if fit > 0 and person not in tracks and track not in tracks.values():
                tracks[person] = track
        for person in people:
            if person not in tracks:
                tracks[person] = Bystander(person, time, Gallery(person.looks, VIEWS))
                self._tracks.append(tracks[person])
            tracks[person].move_to(person, time)
        kept = [b for b in self._tracks if b.is_stranger or time - b.time <= TRACK_LIFE]
        self._tracks = sorted(kept, key=lambda track: -track.time)[:MOST]
        return [tracks[person] for person in people]

    def remove(self, track: Bystander) -> None:
        self._tracks.remove(track)
