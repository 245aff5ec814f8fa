"""What the controller makes of the target: a sighting, somebody who may be them, or a belief."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from tracking_util.arrays import Array
from turtlebot_tracking.following.controller import BODY, Person, Target
from turtlebot_tracking.following.smooth.goal_selection import STILL
from turtlebot_tracking.following.smooth.navigator import Navigator
from turtlebot_tracking.following.smooth.prediction import TARGET
from turtlebot_tracking.following.smooth.target_belief import TargetBelief
from turtlebot_tracking.following.smooth.visibility import is_in_view, is_screened, walked_to

SAMPLES = 96  # of the belief
SHOWS_COURSE = 1.5  # times `standing_speed`, from which a direction is not noise
TOWARDS = 0.1  # of their course that must point at a place


class TargetState:
    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self.place: Array = STILL
        self._velocity = self._anchor = STILL
        self._course = STILL  # in which they last walked; it fades while they stand
        self.stood, self.unseen, self._astray = 0.0, math.inf, 0.0  # s; the last, from the anchor
        self.candidate: Person | None = None  # to look at, since the tracker needs a steady view
        self._inspected: dict[int, float] = defaultdict(float)  # s, by track
        self._missed = 0.0  # s for which their place has been in view without them
        self.belief: TargetBelief | None = None
        self.is_fresh, self._believed = False, 0.0  # the belief is new; s since it was

    def inspect(self, target: Target, people: Sequence[Person], dt: float) -> Target:
        """Chooses whom to look at. Whoever is probably the target stands in for them."""
        s, self.candidate = self._navigator.settings, None
        if target.in_view:
            self._inspected.clear()
            return target
        for person in sorted(people, key=lambda person: -person.target_probability):
            chance = person.target_probability
            is_spent = self._inspected[person.id] * (1 - chance) > s.inspection * chance
            if person.is_seen and chance >= s.candidate and not is_spent:
                self.candidate = person
                self._inspected[person.id] += dt
                stand_in = replace(target, place=person.place, velocity=person.velocity)
                return replace(stand_in, unseen=0.0, in_view=True) if chance > 0.5 else target
        return target

    def update(self, target: Target, dt: float) -> None:
        if target.in_view or self.unseen == math.inf:
            self._sight(target.place, target.velocity, target.unseen, dt)
        else:
            self.unseen += dt
            if self._astray and self.stood > self._navigator.settings.settling:
                self.place = self._anchor  # whatever hid them has spoilt the last sightings
            if self.unseen <= 2 * self._navigator.settings.wait:  # as long as they may be expected
                self._missed = (self._missed + dt) * self._is_place_shown()
            self._update_belief(dt)

    def _sight(self, place: Array, velocity: Array, unseen: float, dt: float) -> None:
        s, speed = self._navigator.settings, math.hypot(*velocity)
        self.place = place.astype(float)
        self._velocity = velocity.astype(float)
        self.unseen = unseen
        self.stood, self.belief, self._believed = self.stood + dt, None, 0.0
        self._missed = 0.0
        self._astray = (self._astray + dt * (unseen < dt)) * (math.dist(place, self._anchor) > BODY)
        if self._astray > s.course_time or self.stood < s.settling:
            self._anchor = self.place
            self.stood *= speed < s.standing_speed and not self._astray
        if speed > SHOWS_COURSE * s.standing_speed:
            # Smoothed, because whatever hides them spoils the last sighting or two.
            share = min(dt / s.course_time, 1.0) if self._course.any() else 1.0
            self._course = self._course + (self._velocity / speed - self._course) * share
        else:
            self._course = self._course * math.exp(-dt / s.reaction)

    @property
    def has_stood(self) -> float:
        """The seconds for which they have been where they are."""
        return 0.0 if self._astray else self.stood

    def was_heading_for(self, place: Array) -> bool:
        return bool(self._course @ (place - self.place) > TOWARDS * math.dist(place, self.place))

    @property
    def _walking(self) -> Array:
        s = self._navigator.settings
        walks = math.hypot(*self._velocity) > s.standing_speed and self.stood < s.settling
        return self._velocity * walks

    def expected(self) -> tuple[Array, Array]:
        """Their place and their velocity, if they have kept going."""
        if not (self.belief or self._walking.any()):  # a wall where they stand is their own legs
            return self.place, self._velocity
        navigator = self._navigator
        step = self._walking * min(self.unseen, self._navigator.settings.coast)
        place = walked_to(navigator.terrain.building, navigator.pose.place, self.place, step)
        return place, self._walking if self.belief else self._velocity

    def is_expected(self) -> bool:
        """Somebody who stood is taken to be still there for a while, unless the camera says no."""
        navigator, s = self._navigator, self._navigator.settings
        longest = s.wait * (1 if navigator.is_resting else 2)  # it may be on its way round somebody
        if self.unseen <= s.coast or self.unseen > longest or self._walking.any():
            return self.unseen <= s.coast
        return self._missed < 2 * s.detection_time

    def _is_place_shown(self) -> bool:
        navigator, (x, y) = self._navigator, self.place
        pose, view, others = navigator.pose, navigator.view, navigator.people.places(without=TARGET)
        is_shown = is_in_view(pose, view, x, y, view.floor_from, math.inf)
        return is_shown and not is_screened(others, *pose[:2], x, y)

    def _update_belief(self, dt: float) -> None:
        navigator, s = self._navigator, self._navigator.settings
        self._believed += dt
        self.is_fresh = self.belief is None or self._believed >= s.search_period
        if self.belief is None:
            place = walked_to(navigator.terrain.building, navigator.pose.place, self.place, STILL)
            self.belief = TargetBelief(place, self._walking, self._course, s)
            self._believed = min(self.unseen, s.coast)
        others = navigator.people.places(without=TARGET, within=s.coast)
        self.belief.look(navigator.pose, navigator.view, others, s, dt)
        if self.is_fresh:
            self.belief.advance(
                navigator.static_map, navigator.pose, navigator.view, s, self._believed
            )
            self._believed = 0.0
