"""A person's place on the floor. Ranging offers candidates, and this filter chooses among them."""

import math

from tracking_util.arrays import Array
from tracking_util.boxes import Box
from turtlebot_tracking.sensing.motion import Motion
from turtlebot_tracking.sensing.ranging import STATURE, Fix
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.settings import PeopleSettings


class FloorTrack(Motion):
    def __init__(self, time: float, fix: Fix, settings: PeopleSettings) -> None:
        super().__init__(time, fix.place, fix.error(settings.position_noise), settings.agility)
        self._settings, self.stature = settings, STATURE
        self._misfit = 0.0  # log odds by which recent boxes have favoured another place
        self._confirmed = 1  # boxes that have favoured this one

    def is_fresh(self, time: float) -> bool:
        return time - self.time <= self._settings.track_timeout / 2

    def is_refuted(self, time: float) -> bool:
        """A young filter is given up sooner: it may have begun on what hides the person."""
        most = self._settings.adoption * min(self._confirmed, self._settings.track_views) / 2
        return self._misfit > most or not self.is_fresh(time)

    def odds(self, time: float, fix: Fix) -> float:
        return float(self.likelihood(time, fix.place, fix.error(self._settings.position_noise)))

    def choose(self, time: float, fixes: list[Fix]) -> tuple[Fix, float]:
        """The likeliest candidate, with the log odds that it is this walker's."""
        own = (fix.for_stature(self.stature) for fix in fixes)
        weighed = ((fix, self.odds(time, fix) + math.log(fix.share)) for fix in own)
        return max(weighed, key=lambda pair: pair[1])

    def own_fix(self, frame: Frame, box: Box, fixes: list[Fix], *, standing: bool = True) -> Fix:
        """Somebody just in front passes for part of the same body, so then it looks behind them."""
        fix = self.choose(frame.time, fixes)[0]
        if frame.surroundings and self._nearer(frame, fix) > self._settings.position_noise:
            behind = frame.surroundings.candidates(
                box, self.expected(frame.time), standing=standing
            )
            return self.choose(frame.time, behind or fixes)[0]
        return fix

    def is_hidden(self, frame: Frame, fix: Fix, others: list[Array]) -> bool:
        """Whether the place is rather that of a door's frame, or of a passer-by."""
        settings, expected = self._settings, self.expected(frame.time)
        is_firm = self.noise <= settings.position_noise and self.measurements > 2
        if fix.exact and is_firm and self._nearer(frame, fix) > settings.gate:
            return True
        gaps = ((math.dist(fix.place, other), math.dist(expected, other)) for other in others)
        return any(
            taken < min(settings.elbow_room, apart - settings.position_noise)
            and apart > settings.gate
            for taken, apart in gaps
        )

    def observe(self, frame: Frame, box: Box, fixes: list[Fix], others: list[Array]) -> bool:
        """False if no candidate is where they can be."""
        fix, settings = self.own_fix(frame, box, fixes), self._settings
        is_hidden, fits = self.is_hidden(frame, fix, others), self.odds(frame.time, fix) > 0
        if is_hidden or not fits:
            self._misfit += settings.doubt * (0.5 if is_hidden else 1)
            return is_hidden
        is_best = math.dist(fix.place, fixes[0].place) < settings.elbow_room
        self._confirmed += is_best
        self._misfit = 0.0 if is_best else self._misfit + math.log(fixes[0].share / fix.share)
        self.update(frame.time, fix.place, fix.error(settings.position_noise))
        return True

    def _nearer(self, frame: Frame, fix: Fix) -> float:
        """By how much than expected."""
        if frame.surroundings is None:
            return 0.0
        polar = frame.surroundings.pose.polar
        return polar(self.expected(frame.time))[0] - polar(fix.place)[0]
