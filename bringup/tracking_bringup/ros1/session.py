"""Being a node in a ROS 1 graph, and staying one when the master or a driver restarts."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tracking_bringup.ros1 import messages, tcpros
from tracking_bringup.ros1.graph import NodeApi, call, interface_towards
from tracking_bringup.ros1.reconfigure import quicken_png
from tracking_util.errors import InputError

RETRY = 0.5  # s
Inputs = dict[str, tuple[type, Callable[[Any], None]]]  # by topic


class Session:
    """Callbacks come from one thread for each topic."""

    def __init__(self, master: str, name: str, inputs: Inputs, outputs: dict[str, type]) -> None:
        self._master, self._name, self._inputs, self._outputs = master, name, inputs, outputs
        self._closed = threading.Event()
        self._publishers: dict[str, tcpros.Publisher] = {}
        self.problems = dict.fromkeys(["master", *outputs, *inputs], "connecting")
        threading.Thread(target=self._run, daemon=True).start()

    def send(self, topic: str, data: bytes) -> None:
        if publisher := self._publishers.get(topic):
            publisher.send(data)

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
        self._publishers = publishers = {
            topic: tcpros.Publisher(host, messages.publisher_header(self._name, topic, kind))
            for topic, kind in self._outputs.items()
        }
        api = NodeApi(host, {topic: publisher.port for topic, publisher in publishers.items()})
        moved = threading.Event()
        for name in self._inputs:
            threading.Thread(target=self._follow, args=(name, api.uri, moved), daemon=True).start()
        try:
            while not self._closed.is_set() and interface_towards(self._master) == host:
                self._advertise(api.uri)
                self._closed.wait(2 * RETRY)
        finally:
            moved.set()
            self._publishers = {}
            for publisher in publishers.values():
                publisher.close()
            with suppress(OSError):
                for name in publishers:
                    call(self._master, "unregisterPublisher", self._name, name, api.uri)
                for name in self._inputs:
                    call(self._master, "unregisterSubscriber", self._name, name, api.uri)
            api.close()

    def _advertise(self, uri: str) -> None:
        """Withdrawing first makes a subscriber that we dropped connect anew."""
        for topic, publisher in self._publishers.items():
            publisher.forget_departed()
            self.problems[topic] = "" if publisher.subscribers else "nobody subscribes to it"
        unheard = [topic for topic in self._outputs if self.problems[topic]]
        try:
            for topic in unheard:
                call(self._master, "unregisterPublisher", self._name, topic, uri)
            self._closed.wait(0.1 * bool(unheard))  # the master merges updates that come together
            published = dict(call(self._master, "getSystemState", self._name)[0])
            for topic, kind in self._outputs.items():
                if self._name not in published.get(topic, []):
                    named = messages.ros1_type(kind)
                    call(self._master, "registerPublisher", self._name, topic, named, uri)
            self.problems["master"] = ""
        except OSError as error:
            self.problems["master"] = str(error)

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
                if topic.endswith("/compressedDepth"):
                    with suppress(OSError, InputError):  # not every driver has the setting
                        quicken_png(self._master, self._name, topic)
                with tcpros.subscribe(sources[0], self._master, self._name, topic, named) as link:
                    while not moved.is_set():
                        deliver(messages.received(tcpros.read_message(link), kind))
                        self.problems[topic] = ""
            except (OSError, InputError) as error:
                self.problems[topic] = str(error)
                moved.wait(RETRY)
