"""The console's parameters, apart from its node so that reading them needs no web server."""

from dataclasses import dataclass, field

from tracking_util.ros.stamps import ClockSettings
from tracking_util.settings import setting

TOKEN_VARIABLE = "TRACKING_CONSOLE_TOKEN"
TOKEN_FILE_VARIABLE = "TRACKING_CONSOLE_TOKEN_FILE"  # of a link that lasts


@dataclass(frozen=True)
class ConsoleSettings:
    page: bool = setting(True, "Serve the operator's page")
    port: int = setting(
        8080, "The page's port; a free one is taken if it is in use", "", (0, 65535)
    )
    open_to_lan: bool = setting(False, "Listen on every interface, not only on loopback")
    behind_margin: float = setting(
        1.0,
        "How far beyond the following distance the robot warns that it is falling behind",
        "m",
        (0.3, 5),
        live=True,
    )
    button: bool = setting(True, "Let the base's button and `toggle` start following")
    countdown: float = setting(3.0, "Time from a press to the start", "s", (2, 15), live=True)
    reach: float = setting(
        3.0, "How far away somebody may stand to be taken after a press", "m", (1, 5), live=True
    )
    low_battery: float = setting(
        0.28, "Charge below which it warns; Kobuki's own warning is at 0.28", "", (0, 1), live=True
    )
    clock: ClockSettings = field(default_factory=ClockSettings)
