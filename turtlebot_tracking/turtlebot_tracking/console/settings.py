"""The console's parameters, apart from its node so that reading them needs no web server."""

from dataclasses import dataclass

from tracking_util.settings import setting

TOKEN_VARIABLE = "TRACKING_CONSOLE_TOKEN"


@dataclass(frozen=True)
class ConsoleSettings:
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
