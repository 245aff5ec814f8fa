"""Where the page listens, and the link with which its operator gets in."""

import errno
import io
import os
import secrets
import socket

import psutil
import qrcode

from turtlebot_tracking.console.settings import TOKEN_VARIABLE, ConsoleSettings

LOOPBACK = "127.0.0.1"


def launch_token() -> str:
    """The launch's, if there is one, so that open pages outlive a restart of the console."""
    return os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(16)


def listen(settings: ConsoleSettings) -> socket.socket:
    host = "0.0.0.0" if settings.open_to_lan else LOOPBACK
    try:
        return socket.create_server((host, settings.port))
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return socket.create_server((host, 0))  # a second robot on this machine


def invitation(listener: socket.socket, token: str) -> str:
    """A link and its QR code for each address."""
    host, port = listener.getsockname()
    own = [address for found in psutil.net_if_addrs().values() for address in found]
    outward = [a.address for a in own if a.family == socket.AF_INET and a.address != LOOPBACK]
    text = io.StringIO()
    for address in (outward if host != LOOPBACK else []) or [LOOPBACK]:
        link, code = f"http://{address}:{port}/?token={token}", qrcode.QRCode(border=2)
        code.add_data(link)
        code.print_ascii(text, invert=True)
        print(f"The operator's page: {link}", file=text)
    return text.getvalue()
