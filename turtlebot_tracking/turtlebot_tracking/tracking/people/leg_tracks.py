"""Tracks of everything in a laser that could be a leg. Those that walk or pair are people's."""

import math
from collections.abc import Callable

import numpy as np

from tracking_util.arrays import Array
from turtlebot_tracking.sensing.legs import LegFinder, LegSettings, PlacedScan
from turtlebot_tracking.sensing.motion import Motion
from turtlebot_tracking.tracking.people.association import best_assignment


class LegTrack(Motion):
    def __init__(self, time: float, place: Array, settings: LegSettings) -> None:
        super().__init__(time, place, settings.gap, settings.agility)
        self.id: int | None = None  # only a person's has one
        self.walked = 0.0  # s for which it has lately walked, or been one of a pair
        self.alive_at = time  # when it last did, or the camera saw somebody there
        self.certainty = 1.0  # that it has kept its person since this was last reset
        self.may_have_slipped = False  # on to other legs, since the camera last saw its person


class LegTracks:
    """Furniture has tracks too, which keep its legs from being taken for a passer-by's."""

    def __init__(self, settings: LegSettings, new_id: Callable[[], int]) -> None:
        self._settings, self._new_id, self._finder = settings, new_id, LegFinder(settings)
        self.live: list[LegTrack] = []
        self.watcher: Callable[[PlacedScan, list[LegTrack]], None] | None = None  # of each scan
        self._time = -math.inf

    def people(self, time: float) -> list[LegTrack]:
        timeout = self._settings.timeout
        return [one for one in self.live if one.id and abs(time - one.time) <= timeout]

    def update(self, placed: PlacedScan) -> None:
        time, settings = placed.time, self._settings
        elapsed, self._time = min(abs(time - self._time), settings.steps / 2), time
        self.live = [
            one
            for one in self.live
            if abs(time - one.time) <= (settings.timeout if one.id else settings.steps)
        ]
        places, have_moved, are_paired = self._finder.find(placed)
        own = self._associate(time, places)
        people = self.people(time)
        for track in self.live:
            if legs := own.get(track):
                # One leg alone may be a stride away from the body.
                noise = settings.spread if track.id and len(legs) == 1 else settings.gap
                expected = track.expected(time)
                track.update(time, places[legs].mean(0), noise)
                track.may_have_slipped |= math.dist(expected, track.place) > settings.jump
                is_walking = math.hypot(*track.velocity) > settings.speed
                # A table's leg pairs with that of whoever passes it.
                is_paired = are_paired[legs].any() and not any(
                    self._touch(time, track, one, 4) for one in people if one is not track
                )
                is_alive = is_paired or (is_walking and have_moved[legs].any())
                track.walked = max(track.walked + elapsed * (1 if is_alive else -0.5), 0)
                track.alive_at = time if is_alive else track.alive_at
            else:
                track.walked /= 2  # sunlight gives false returns, but not in every scan
        taken = {leg for legs in own.values() for leg in legs}
        self.live += [LegTrack(time, at, settings) for n, at in enumerate(places) if n not in taken]
        self._name(time, elapsed)
        if self.watcher:
            self.watcher(placed, self.live)

    def _associate(self, time: float, places: Array) -> dict[LegTrack, list[int]]:
        """A person takes up to two legs. What stands still expects its own more exactly."""
        settings = self._settings
        rows = [*self.live, *(one for one in self.live if one.id)]
        if not (rows and len(places)):
            return {}
        variances = np.array([[self._variance(time, one)] for one in rows])
        expected = np.array([one.expected(time) for one in rows])
        errors = np.square(places - expected[:, None]).sum(2) / variances
        odds = -np.log(variances) - errors / 2
        odds[len(self.live) :] -= 1  # the second leg is often hidden
        own: dict[LegTrack, list[int]] = {}
        for row, column in best_assignment(odds - math.log(settings.widest))[1]:
            own.setdefault(rows[row], []).append(column)
        return own

    def _variance(self, time: float, track: LegTrack) -> float:
        settings = self._settings
        if track.id or track.walked or track.measurements < 3:
            return track.variance(time) + settings.spread**2
        return settings.gap**2

    def _name(self, time: float, elapsed: float) -> None:
        """What walks or pairs becomes a person, unless it is the other leg of one."""
        settings = self._settings
        for track in self.live:
            if time - track.alive_at > settings.patience:
                track.id = None
        people = self.people(time)
        for track in [one for one in self.live if not one.id and one.walked >= settings.steps]:
            if any(self._touch(time, track, other) for other in people):
                self.live.remove(track)
            else:
                track.id = self._new_id()
                people.append(track)
        for track in people:
            if any(self._touch(time, track, other) for other in people if other is not track):
                track.certainty *= math.exp(-settings.swap * elapsed)
                track.may_have_slipped = True

    def _touch(self, time: float, one: LegTrack, other: LegTrack, spreads: int = 3) -> bool:
        return math.dist(one.expected(time), other.expected(time)) < spreads * self._settings.spread
