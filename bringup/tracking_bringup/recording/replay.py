"""Running the real tracker, follower and guard on a bag, one message at a time."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import cv2
from rclpy.lifecycle import TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.serialization import deserialize_message

from tracking_bringup.nodes.container import COMPONENTS
from tracking_bringup.parameter_values import Values
from tracking_bringup.recording.lockstep import Lockstep
from tracking_bringup.recording.player import Player
from tracking_bringup.recording.recorded_motion import RecordedMotion
from tracking_bringup.recording.timeline import OUTPUTS, Timeline
from tracking_bringup.recording.topics import Role, Topic, topics_for
from tracking_util.arrays import Image
from tracking_util.errors import InputError
from tracking_util.ros.box_messages import box_of
from tracking_util.ros.pixels import ImageError, to_bgr
from turtlebot_tracking.io.bag_readers import BagReader
from turtlebot_tracking.tracking.overlay import WHITE, annotated
from turtlebot_tracking.tracking.states import Status

CLOCK_STEP = 20_000_000  # ns; the recorded outputs move the clock on while the sensors are silent
CLOCK_JUMP = 10.0  # s; a longer one is the recording's clock being set


class Replay:
    def __init__(
        self, bag: BagReader, played: Mapping[str, Topic], values: Values, *, follow: bool
    ) -> None:
        """`played` is by the bag's names. With `follow`, the nearest person is followed."""
        self._bag, self._played, self._follow = bag, played, follow
        self.recorded, self.replayed = Timeline(), Timeline()
        self.notes: list[str] = []
        self.elapsed, self._now, self._heard_at = 0.0, 0, 0
        self._player = Player(played.values(), self._note)
        for name, kind, _ in topics_for(values):
            if name in OUTPUTS:
                self._player.create_subscription(kind, name, partial(self._on_output, name), 10)
        self._nodes = {name: _node(kind, values[name]) for name, kind in COMPONENTS.items()}
        self._lockstep = Lockstep([self._player, *self._nodes.values()])
        self._overridden = {
            (node, name)
            for node in COMPONENTS
            for name, value in values[node].items()
            if (bag.parameters or {}).get(node, {}).get(name) != value
        }

    @property
    def was_asked_to_move(self) -> bool:
        return self._player.was_asked_to_move

    def close(self) -> None:
        for node in self._nodes.values():
            node.wind_down()

    def views(self) -> Iterator[tuple[float, Image]]:
        """Runs it. Each colour image is drawn when the next one comes, so both have answered it."""
        shown: tuple[float, Any] | None = None
        for name, time, data in self._bag.messages(self._played):
            topic = self._played[name]
            is_colour = topic.role is Role.IMAGE and "color" in topic.name
            if is_colour and shown:
                yield from self._view(*shown)
            self._advance(time, CLOCK_STEP if topic.role is Role.OUTPUT else 1)
            self._play(topic, data)
            if is_colour:
                shown = self.elapsed, deserialize_message(data, topic.kind)
                if self._follow and not self.was_asked_to_move:
                    self._player.follow_nearest()
                    self._lockstep.settle()
        if shown:
            yield from self._view(*shown)

    def _advance(self, time: int, least: int) -> None:
        gap, self._heard_at = (time - self._heard_at) * 1e-9, time
        self.elapsed += gap if self._now and 0 < gap < CLOCK_JUMP else 0.0
        if abs(time - self._now) >= least:
            is_first, self._now = not self._now, time
            self._player.send_clock(time)
            self._lockstep.settle()
            if is_first:
                self._bring_up()

    def _bring_up(self) -> None:
        for node in self._nodes.values():
            for transition in (node.trigger_configure, node.trigger_activate):
                if transition() != TransitionCallbackReturn.SUCCESS:
                    raise InputError(node.inactive_reason)
        self._motion = RecordedMotion(self._nodes["guard"])
        self._lockstep.settle_until(self._player.is_ready, "the nodes")

    def _play(self, topic: Topic, data: bytes) -> None:
        if topic.role is Role.OUTPUT:
            if topic.name in OUTPUTS:
                self.recorded.hear(topic.name, self.elapsed, deserialize_message(data, topic.kind))
            if topic.name == "cmd_vel":
                self._motion.recorded.send(self._nodes["guard"].now(), self.recorded.command)
            return
        if topic.role is Role.PARAMETERS:
            self._set_parameters(deserialize_message(data, topic.kind))
        else:
            self._player.play(topic, data)
        self._lockstep.settle()

    def _set_parameters(self, event: Any) -> None:
        """A value that was given for the replay stays."""
        name = event.node.rpartition("/")[2]
        changes = [p for p in event.changed_parameters if (name, p.name) not in self._overridden]
        # A parameter may have been retired since the recording was made.
        changes = [
            p for p in changes if name in self._nodes and self._nodes[name].has_parameter(p.name)
        ]
        if changes:
            changed = list(map(Parameter.from_parameter_msg, changes))
            if not (result := self._nodes[name].set_parameters_atomically(changed)).successful:
                self._note(f"a recorded change of a parameter is left out: {result.reason}")

    def _on_output(self, name: str, message: Any) -> None:
        self.replayed.hear(name, self.elapsed, message)

    def _note(self, text: str) -> None:
        self.notes.append(f"{self.elapsed:.2f} s: {text}")

    def _view(self, time: float, message: Any) -> Iterator[tuple[float, Image]]:
        try:
            image = to_bgr(message).copy()
        except ImageError:  # the tracker has said why
            return
        target, now, then = self.replayed.target, self.replayed.command, self.recorded.command
        if (recorded := box_of(self.recorded.target.box)).area:
            cv2.rectangle(image, [round(value) for value in recorded.grown(1.04)], WHITE, 1)
        note = f"{time:.1f} s  {now.linear:.2f} m/s (recorded {then.linear:.2f})"
        box = box_of(target.box) if target.box.width else None
        yield time, annotated(image, Status(target.status), box, note)


def _node(kind: Any, values: Mapping[str, Any]) -> Any:
    overrides = [Parameter(n, value=v) for n, v in {**values, "use_sim_time": True}.items()]
    return kind(parameter_overrides=overrides, start_parameter_services=False)
