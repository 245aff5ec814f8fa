"""The console's parameters, apart from its node so that reading them needs no web server."""

from dataclasses import dataclass

from tracking_util.settings import setting


@dataclass(frozen=True)
class ConsoleSettings:
    port: int = setting(
        8080, "The page's port; a free one is taken if it is in use", "", (0, 65535)
    )
    open_to_lan: bool = setting(False, "Listen on every interface, not only on loopback")
