"""Being a node in a ROS 1 graph, and staying one when the master or a driver restarts."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from geometry_msgs.msg import Twist

from tracking_bringup.ros1 import messages, tcpros
from tracking_bringup.ros1.graph import NodeApi, call, interface_towards

RETRY = 0.5  # s
Inputs = dict[str, tuple[type, Callable[[Any], None]]]  # by topic


class Session:
    """Callbacks come from one thread for each topic."""

    def __init__(self, master: str, name: str, inputs: Inputs, velocity_topic: str) -> None:
        self._master, self._name, self._inputs = master, name, inputs
        self._velocity_topic, self._closed = velocity_topic, threading.Event()
        self._publisher: tcpros.Publisher | None = None
        self.problems = dict.fromkeys(["master", velocity_topic, *inputs], "connecting")
        threading.Thread(target=self._run, daemon=True).start()

    def send(self, velocity: Twist) -> None:
        if publisher := self._publisher:
            publisher.send(messages.twist_bytes(velocity))

    def close(self) -> None:
        self._closed.set()

    def _run(self) -> None:
        while not self._closed.is_set():
            try:
                self._serve(interface_towards(self._master))
            except OSError as error:
                self.problems["master"] = f"no route to {self._master} ({error})"
                self._closed.wait(RETRY)

    def _serve(self, host: str) -> None:
        """Until closed, or until another interface leads to the master."""
        topic, moved = self._velocity_topic, threading.Event()
        publisher = tcpros.Publisher(host, messages.twist_header(self._name, topic))
        self._publisher, api = publisher, NodeApi(host, topic, publisher.port)
        for name in self._inputs:
            threading.Thread(target=self._follow, args=(name, api.uri, moved), daemon=True).start()
        try:
            while not self._closed.is_set() and interface_towards(self._master) == host:
                publisher.forget_departed()
                self._advertise(api.uri, again=not publisher.subscribers)
                self.problems[topic] = "" if publisher.subscribers else "nobody subscribes to it"
                self._closed.wait(2 * RETRY)
        finally:
            moved.set()
            self._publisher = None
            publisher.close()
            with suppress(OSError):
                call(self._master, "unregisterPublisher", self._name, topic, api.uri)
                for name in self._inputs:
                    call(self._master, "unregisterSubscriber", self._name, name, api.uri)
            api.close()

    def _advertise(self, uri: str, *, again: bool) -> None:
        """Withdrawing first makes a subscriber that we dropped connect anew."""
        topic = self._velocity_topic
        try:
            if again:
                call(self._master, "unregisterPublisher", self._name, topic, uri)
                self._closed.wait(0.1)  # the master merges updates that come together
            elif self._is_known():
                self.problems["master"] = ""
                return
            call(
                self._master, "registerPublisher", self._name, topic, messages.ros1_type(Twist), uri
            )
            self.problems["master"] = ""
        except OSError as error:
            self.problems["master"] = str(error)

    def _is_known(self) -> bool:
        published = call(self._master, "getSystemState", self._name)[0]
        return self._name in dict(published).get(self._velocity_topic, [])

    def _follow(self, topic: str, uri: str, moved: threading.Event) -> None:
        kind, deliver = self._inputs[topic]
        named, sources = messages.ros1_type(kind), list[str]()
        while not moved.is_set():
            try:
                # Drivers do not register with a restarted master, so the last ones are kept.
                with suppress(OSError):
                    listed = call(self._master, "registerSubscriber", self._name, topic, named, uri)
                    sources = [*listed] or sources
                if not sources:
                    raise OSError("nobody publishes it")
                sources.insert(0, sources.pop())
                with tcpros.subscribe(sources[0], self._name, topic, named) as link:
                    while not moved.is_set():
                        deliver(messages.received(tcpros.read_message(link), kind))
                        self.problems[topic] = ""
            except OSError as error:
                self.problems[topic] = str(error)
                moved.wait(RETRY)
