"""How old a message is, from its stamp. Imports no ROS."""

from dataclasses import dataclass

from tracking_util.ros.clock_offset import ClockOffset, StampOrder
from tracking_util.settings import setting

STAMP_LEAD = 0.05  # s by which a stamp from a synchronised clock may seem to be in the future


@dataclass(frozen=True)
class ClockSettings:
    max_age: float = setting(0.5, "Age from which a sensor's message is refused", "s", (0.1, 1))
    foreign_camera: bool = setting(False, "The camera's stamps are from an unsynchronised clock")
    foreign_odometry: bool = setting(False, "Odometry's stamps are from an unsynchronised clock")
    foreign_scan: bool = setting(False, "The laser's stamps are from an unsynchronised clock")


class StampError(ValueError):
    """The message must not be used."""


class Ages:
    """One topic's. `sensor` is camera, odometry or scan."""

    def __init__(self, name: str, sensor: str, settings: ClockSettings) -> None:
        self._name, self._oldest, self._flag = name, settings.max_age, f"foreign_{sensor}"
        self._offset = ClockOffset() if getattr(settings, self._flag) else None
        self._order = StampOrder()

    def of(self, stamp: float, ros_now: float, steady_now: float) -> float:
        if stamp == 0:  # some drivers do not stamp
            return 0.0
        offset, advice = self._offset, ""
        if not (offset.observe(stamp, steady_now) if offset else self._order.advances(stamp)):
            raise StampError(f"{self._name} has stamps that do not advance")
        if offset is None:
            age = ros_now - stamp
            advice = f"; if that is its clock, synchronise it or set clock.{self._flag} to true"
        elif offset.is_settled(steady_now):
            age = steady_now - stamp - offset.offset
        else:
            raise StampError(f"the clock offset of {self._name} is being measured")
        if age > self._oldest:
            raise StampError(f"{self._name} arrives {age:.1f} s late{advice}")
        if age < -STAMP_LEAD:
            raise StampError(f"{self._name} is stamped {-age:.1f} s in the future{advice}")
        return max(age, 0.0)
