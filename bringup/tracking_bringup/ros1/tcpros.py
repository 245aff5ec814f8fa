"""TCPROS: length-prefixed messages after an exchange of headers."""

import socket
import struct
import threading
from contextlib import suppress

from tracking_bringup.ros1.graph import TIMEOUT, address_of, call, located, node_uri

LARGEST_HEADER, LARGEST_MESSAGE = 1 << 16, 1 << 24  # bytes
MOST_SUBSCRIBERS = 8
UNACKNOWLEDGED = 250  # ms after which the kernel drops a connection, with what it had yet to send


def _read(link: socket.socket, size: int) -> memoryview:
    data, filled = memoryview(bytearray(size)), 0
    while filled < size:
        if not (count := link.recv_into(data[filled:])):
            raise OSError("the connection was closed")
        filled += count
    return data


def read_message(link: socket.socket, largest: int = LARGEST_MESSAGE) -> memoryview:
    size = int.from_bytes(_read(link, 4), "little")
    if size > largest:
        raise OSError(f"a message of {size} bytes is over the limit of {largest}")
    return _read(link, size)


def framed(data: bytes) -> bytes:
    return len(data).to_bytes(4, "little") + data


def _send_header(link: socket.socket, **fields: str) -> None:
    link.sendall(framed(b"".join(framed(f"{k}={v}".encode()) for k, v in fields.items())))


def _read_header(link: socket.socket) -> dict[str, str]:
    data, fields = read_message(link, LARGEST_HEADER), {}
    while data:
        end = 4 + int.from_bytes(data[:4], "little")
        name, _, value = bytes(data[4:end]).decode(errors="replace").partition("=")
        fields[name], data = value, data[end:]
    return fields


def _connect(host: str, port: int, master: str) -> socket.socket:
    try:
        return socket.create_connection((located(host, master), port), TIMEOUT)
    except OSError as error:
        raise OSError(f"cannot reach {host}:{port} ({error})") from None


def call_service(uri: str, master: str, caller: str, service: str, request: bytes) -> None:
    with _connect(*address_of(uri.replace("rosrpc:", "http:")), master) as link:
        _send_header(link, callerid=caller, service=service, md5sum="*")
        _read_header(link)
        link.sendall(framed(request))
        if not _read(link, 1)[0]:
            raise OSError(f"{service} failed")
        read_message(link)


def subscribe(publisher: str, master: str, caller: str, topic: str, kind: str) -> socket.socket:
    """A connection on which the node at `publisher` sends `topic`."""
    match call(node_uri(publisher, master), "requestTopic", caller, topic, [["TCPROS"]]):
        case ["TCPROS", str(host), int(port)] if 0 < port < 65536:
            link = _connect(host, port, master)
        case _:
            raise OSError(f"{publisher} does not offer TCPROS")
    try:
        _send_header(link, callerid=caller, topic=topic, type=kind, md5sum="*", tcp_nodelay="1")
        if (header := _read_header(link)).get("type") != kind:
            raise OSError(header.get("error", f"it is a {header.get('type')}, not a {kind}")[:200])
    except OSError:
        link.close()
        raise
    return link


class Publisher:
    """Never queues: a subscriber that cannot take a message now is dropped, and connects anew."""

    def __init__(self, host: str, header: dict[str, str]) -> None:
        self._header, self._lock = header, threading.Lock()
        self._listener = socket.create_server((host, 0))
        self.port = int(self._listener.getsockname()[1])
        self._links: list[socket.socket] = []
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def subscribers(self) -> int:
        return len(self._links)

    def _accept(self) -> None:
        with suppress(OSError):  # the listener was closed
            while True:
                link = self._listener.accept()[0]
                try:
                    self._greet(link)
                except OSError:
                    link.close()

    def _greet(self, link: socket.socket) -> None:
        link.settimeout(TIMEOUT)
        asked = _read_header(link)
        if asked.get("topic") != self._header["topic"] or self.subscribers >= MOST_SUBSCRIBERS:
            raise OSError("refused")
        _send_header(link, **self._header)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNACKNOWLEDGED)
        link.setblocking(False)
        with self._lock:
            self._links.append(link)

    def send(self, data: bytes) -> None:
        with self._lock:
            for link in list(self._links):
                try:
                    link.sendall(framed(data))
                except OSError:
                    # Closing without lingering discards whatever is still unsent.
                    link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                    link.close()
                    self._links.remove(link)

    def forget_departed(self) -> None:
        """While nothing is sent, only reading shows that a subscriber has gone."""
        with self._lock:
            for link in list(self._links):
                with suppress(BlockingIOError):
                    with suppress(ConnectionError, TimeoutError):
                        link.recv(1)
                    link.close()
                    self._links.remove(link)

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        with self._lock:
            while self._links:
                self._links.pop().close()
