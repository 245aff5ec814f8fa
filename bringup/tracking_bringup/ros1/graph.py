"""ROS 1's XML-RPC: calling the master and other nodes, and answering them."""

import http.client
import os
import socket
import socketserver
import threading
import xmlrpc.client
from typing import Any
from urllib.parse import urlsplit
from xml.parsers.expat import ExpatError
from xmlrpc.server import SimpleXMLRPCRequestHandler, SimpleXMLRPCServer

from tracking_util.errors import InputError

TIMEOUT = 2.0  # s
LARGEST_CALL = 1 << 20  # bytes


def address_of(uri: str) -> tuple[str, int]:
    try:
        parts = urlsplit(uri)
        if parts.scheme == "http" and parts.hostname and parts.port:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(f"{uri[:100]!r} is not a ROS 1 address, such as http://192.168.1.10:11311")


def master_uri(given: str) -> str:
    uri = given or os.environ.get("ROS_MASTER_URI") or "http://localhost:11311"
    address_of(uri)
    return uri


def located(host: str, master: str) -> str:
    """A robot often announces itself by a name that only it knows. It also runs the master."""
    try:
        return socket.gethostbyname(host)
    except (OSError, UnicodeError):
        return address_of(master)[0]


def node_uri(announced: str, master: str) -> str:
    host, port = address_of(announced)
    return f"http://{located(host, master)}:{port}/"


def interface_towards(uri: str) -> str:
    """This machine's address on the route to `uri`. Nothing is sent."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect(address_of(uri))
        return str(probe.getsockname()[0])


def call(uri: str, method: str, *arguments: Any) -> Any:
    """The call's value. Any failure is an OSError that names the address."""
    try:
        connection = http.client.HTTPConnection(*address_of(uri), timeout=TIMEOUT)
        try:
            connection.request("POST", "/", xmlrpc.client.dumps(arguments, method).encode())
            answer = connection.getresponse().read(LARGEST_CALL)
        finally:
            connection.close()
        reply: Any = xmlrpc.client.loads(answer)[0][0]
        code, reason, value = reply
    except (OSError, http.client.HTTPException) as error:
        raise OSError(f"cannot reach {uri} ({error})") from None
    except (ValueError, TypeError, LookupError, ExpatError, xmlrpc.client.Error):
        raise OSError(f"{uri} does not answer as ROS 1 does") from None
    if code != 1:
        raise OSError(f"{uri} refused {method}: {str(reason)[:200]}")
    return value


class _BoundedHandler(SimpleXMLRPCRequestHandler):
    timeout = TIMEOUT

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if length.isdecimal() and len(length) < 10 and int(length) <= LARGEST_CALL:
            super().do_POST()
        else:
            self.send_error(413)

    def log_message(self, *_: Any) -> None:
        """Failed calls are the caller's to report."""


class _Server(socketserver.ThreadingMixIn, SimpleXMLRPCServer):
    daemon_threads = True


class NodeApi:
    """What other nodes may ask of ours. Our links poll the master, so its news is not needed."""

    def __init__(self, host: str, ports: dict[str, int]) -> None:
        self._server = _Server((host, 0), _BoundedHandler, logRequests=False)
        self.uri = f"http://{host}:{self._server.server_address[1]}/"

        def request_topic(_: Any, wanted: Any, protocols: Any, /) -> Any:
            if str(wanted) not in ports:
                return [-1, "not published here", []]
            return [1, "", ["TCPROS", host, ports[wanted]]]

        self._server.register_function(request_topic, "requestTopic")
        self._server.register_function(lambda *_: [1, "", os.getpid()], "getPid")
        self._server.register_function(lambda *_: [1, "", []], "getBusInfo")
        for name in ("publisherUpdate", "paramUpdate", "shutdown"):
            self._server.register_function(lambda *_: [1, "", 0], name)
        threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
