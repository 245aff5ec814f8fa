"""Where the page listens, and the link with which its operator gets in."""

import errno
import io
import os
import secrets
import socket
from pathlib import Path

import psutil
import qrcode

from turtlebot_tracking.console.settings import TOKEN_FILE_VARIABLE, TOKEN_VARIABLE, ConsoleSettings

LOOPBACK = "127.0.0.1"


class Token:
    """The launch's, so that open pages outlive a restart of the console, or a stored one."""

    def __init__(self) -> None:
        self._file = os.environ.get(TOKEN_FILE_VARIABLE)
        self._own = os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(16)

    def admits(self, given: str) -> bool:
        """A stored one is read each time, so that renewing it shuts the old link out at once."""
        try:
            token = Path(self._file).read_bytes().strip() if self._file else self._own.encode()
        except OSError:
            return False
        return bool(token) and given.isascii() and secrets.compare_digest(given.encode(), token)

    def invitation(self, listener: socket.socket) -> str:
        """A stored token is left out, because others can read a service's journal."""
        host, port = listener.getsockname()
        if self._file:
            return f"The operator's page is on port {port}; `./run service link` shows its link"
        return invitation(port, self._own, open_to_lan=host != LOOPBACK)


def listen(settings: ConsoleSettings) -> socket.socket:
    host = "0.0.0.0" if settings.open_to_lan else LOOPBACK
    try:
        return socket.create_server((host, settings.port))
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return socket.create_server((host, 0))  # a second robot on this machine


def outward_addresses() -> list[str]:
    own = [address for found in psutil.net_if_addrs().values() for address in found]
    return [a.address for a in own if a.family == socket.AF_INET and a.address != LOOPBACK]


def invitation(port: int, token: str, *, open_to_lan: bool) -> str:
    """A link and its QR code for each address."""
    text = io.StringIO()
    for address in (outward_addresses() if open_to_lan else []) or [LOOPBACK]:
        link, code = f"http://{address}:{port}/?token={token}", qrcode.QRCode(border=2)
        code.add_data(link)
        code.print_ascii(text, invert=True)
        print(f"The operator's page: {link}", file=text)
    return text.getvalue()
