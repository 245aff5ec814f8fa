"""One page's WebSocket. Imports no ROS.

A page sends `["alive"]`, `["shown"]` after each picture, and numbered requests such as
`[7, "stop"]`. It repeats each request until it gets `{"done": 7, "notice": ...}`.
"""

import asyncio
import itertools
import json
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Protocol

from aiohttp import WSMsgType, web

from tracking_util.errors import InputError

PAGE_TIMEOUT = 0.9  # s after which a page is dropped, and a robot that it set going stops
PERIOD = 1 / 15  # s
ANSWER_TIME = 10.0  # s
MOST_PAGES = 8
SHARES = {"point": 2, "box": 4}  # how many numbers each takes
FULL = {
    "headline": "Too many pages are open",
    "reason": f"Only {MOST_PAGES} can watch, but Stop works",
    "step": "Close the page on another device",
}


class Goals(Protocol):
    """`page` is any object that stands for one connection."""

    leader: object

    def follow(self, page: object, last_end: str) -> None: ...
    def set_distance(self, distance: float) -> None: ...
    def keep_alive(self, page: object) -> None: ...
    def release(self, page: object) -> None: ...
    def stop(self, *, pause: bool = False) -> Future[None]: ...


class Robot(Protocol):
    watchers: int
    state: dict[str, Any] | None  # None until it is known
    map: dict[str, Any]

    @property
    def goals(self) -> Goals: ...
    def picture(self) -> bytes | None: ...
    def select(self, kind: str, numbers: list[float]) -> Future[None] | None: ...
    def cut_out(self) -> Future[bytes]: ...


class Connection:
    def __init__(
        self, robot: Robot, link: web.WebSocketResponse, is_admitted: Callable[[], bool]
    ) -> None:
        self._robot, self._link, self._is_admitted = robot, link, is_admitted
        self._watching = False
        self._shown = True  # the next picture waits for this, so a slow page only skips frames
        self._newest = 0  # the number of the last request
        self._picture: bytes | None = None
        self._map: dict[str, Any] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def serve(self) -> None:
        sender = asyncio.create_task(self._send())
        try:
            with suppress(TimeoutError, ValueError, RecursionError):
                while (message := await self._link.receive(PAGE_TIMEOUT)).type == WSMsgType.TEXT:
                    if not self._is_admitted():  # its link has been renewed
                        break
                    self._receive(json.loads(message.data))
        finally:
            self._robot.goals.release(self)
            self._robot.watchers -= self._watching
            for task in (sender, *self._tasks):
                task.cancel()

    def _receive(self, message: Any) -> None:
        match message:
            case ["alive"]:
                self._robot.goals.keep_alive(self)
            case ["shown"]:
                self._shown = True
            case [int(number), "stop" | "pause" as kind]:  # each time: the guard may miss one
                self._begin(number, lambda: self._robot.goals.stop(pause=kind == "pause"))
            case [int(number), *request]:
                if number > self._newest:
                    self._newest = number
                    self._begin(number, lambda: self._obey(request))
            case _:
                raise ValueError("not a message of the page")

    def _obey(self, request: list[Any]) -> Future[None] | None:
        match request:
            case _ if not self._watching:
                raise InputError(f"{FULL['headline']}.")
            case ["follow", str(last_end)]:
                self._robot.goals.follow(self, last_end)
            case ["distance", float(distance) | int(distance)]:
                self._robot.goals.set_distance(float(distance))
            case ["person", int(person)] if 0 < person < 2**32:
                return self._robot.select("person", [person])
            case [str(kind), *shares] if len(shares) == SHARES.get(kind) and _are_shares(shares):
                return self._robot.select(kind, shares)
            case _:
                raise ValueError("not a request of the page")
        return None

    def _begin(self, number: int, start: Callable[[], Future[None] | None]) -> None:
        """Requests start in their order, and none waits for another's answer."""
        work, notice = None, ""
        try:
            work = start()
        except InputError as error:
            notice = str(error)
        self._tasks.add(task := asyncio.create_task(self._answer(number, work, notice)))
        task.add_done_callback(self._tasks.discard)

    async def _answer(self, number: int, work: Future[None] | None, notice: str) -> None:
        """Without an answer from the node there is none for the page, which then says so."""
        with suppress(ConnectionError, TimeoutError):
            try:
                if work:
                    await asyncio.wait_for(asyncio.shield(asyncio.wrap_future(work)), ANSWER_TIME)
            except InputError as error:
                notice = str(error)
            await self._link.send_json({"done": number, "notice": notice})

    async def _send(self) -> None:
        said: object = None
        with suppress(ConnectionError):
            for tick in itertools.count():
                if not self._watching and self._robot.watchers < MOST_PAGES:
                    self._watching, self._robot.watchers = True, self._robot.watchers + 1
                state = self._robot.state if self._watching else FULL
                state = state and state | {"leading": self._robot.goals.leader is self}
                if state != said or tick % 5 == 0:
                    await self._link.send_json({"state": (said := state)})
                if self._watching and self._shown:
                    await self._send_picture()
                await asyncio.sleep(PERIOD)

    async def _send_picture(self) -> None:
        picture = await asyncio.to_thread(self._robot.picture)
        if picture and picture is not self._picture:
            self._shown, self._picture = False, picture
            if self._robot.map != self._map:
                self._map = self._robot.map
                await self._link.send_json({"map": self._map})
            await self._link.send_bytes(picture)


def _are_shares(values: list[Any]) -> bool:
    return all(type(value) in (int, float) and 0 <= value <= 1 for value in values)
