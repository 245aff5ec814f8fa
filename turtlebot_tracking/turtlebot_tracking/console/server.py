"""The page and its WebSocket, on a thread of their own. Imports no ROS."""

import asyncio
import itertools
import json
import secrets
import socket
import threading
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from aiohttp import WSMsgType, web

from tracking_util.errors import InputError

SILENCE = 0.9  # s after which a page is dropped, and a robot that it set going stops
PERIOD = 1 / 15  # s
MOST_PAGES = 8
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Robot(Protocol):
    """`page` is any object that stands for one connection."""

    watchers: int

    def state(self) -> dict[str, Any]: ...
    def picture(self) -> bytes | None: ...
    def select(self, shares: list[float]) -> Future[str]: ...
    def cut_out(self) -> Future[bytes]: ...
    def follow(self, page: object) -> None: ...
    def hear(self, page: object) -> None: ...
    def release(self, page: object) -> None: ...
    def stop(self) -> Future[None]: ...


def _page(nonce: str) -> str:
    """One response holds everything, so that nothing needs a link without the token."""
    html, css, script = (
        Path(__file__).with_name(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    inline = f'<style nonce="{nonce}">{css}</style>'
    inline += f'<script nonce="{nonce}" type="module">{script}</script>'
    return html.replace("</head>", f"{inline}</head>")


class Connection:
    def __init__(self, robot: Robot, link: web.WebSocketResponse) -> None:
        self._robot, self._link = robot, link
        self._shown = True  # the next picture waits for this, so a slow page only skips frames
        self._confirmed: deque[int] = deque(maxlen=1)  # a press of Stop that the guard has obeyed
        self._tasks: set[asyncio.Task[None]] = set()

    async def serve(self) -> None:
        robot, sender = self._robot, asyncio.create_task(self._send())
        robot.watchers += 1
        try:
            with suppress(TimeoutError, ValueError, RecursionError):
                while (message := await self._link.receive(SILENCE)).type == WSMsgType.TEXT:
                    self._obey(json.loads(message.data))
        finally:
            robot.release(self)
            robot.watchers -= 1
            for task in (sender, *self._tasks):
                task.cancel()

    def _obey(self, command: Any) -> None:
        match command:
            case ["alive"]:
                self._robot.hear(self)
            case ["shown"]:
                self._shown = True
            case ["stop", int(press)]:
                self._robot.stop().add_done_callback(lambda _: self._confirmed.append(press))
            case ["follow"]:
                self._robot.follow(self)
            case ["select", *shares] if all(
                type(v) in (int, float) and 0 <= v <= 1 for v in shares
            ):
                self._run(lambda: self._robot.select(shares))
            case ["cutout"]:
                self._run(self._robot.cut_out)
            case _:
                raise ValueError("not a command")

    def _run(self, start: Callable[[], Future[Any]]) -> None:
        """Beside the commands, so that Stop never waits for an answer."""

        async def answer() -> None:
            try:
                result = await asyncio.wait_for(asyncio.wrap_future(start()), 30)
            except (InputError, TimeoutError) as error:
                result = str(error) or "there was no answer"
            with suppress(ConnectionError):
                if isinstance(result, bytes):
                    await self._link.send_bytes(result)
                else:
                    await self._link.send_json({"notice": result})

        if len(self._tasks) < 3:
            self._tasks.add(task := asyncio.create_task(answer()))
            task.add_done_callback(self._tasks.discard)

    async def _send(self) -> None:
        said, sent = None, None
        with suppress(ConnectionError):
            for tick in itertools.count():
                if self._confirmed:
                    await self._link.send_json({"stopped": self._confirmed.pop()})
                if (state := self._robot.state()) != said or tick % 5 == 0:
                    await self._link.send_json({"state": (said := state)})
                picture = await asyncio.to_thread(self._robot.picture) if self._shown else None
                if picture and picture is not sent:
                    self._shown, sent = False, picture
                    await self._link.send_bytes(picture)
                await asyncio.sleep(PERIOD)


class Server:
    def __init__(self, robot: Robot, listener: socket.socket) -> None:
        self.token = secrets.token_urlsafe(16)
        self._robot, self._listener = robot, listener
        self._closing = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    async def _serve(self) -> None:
        @web.middleware
        async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
            given, own = request.query.get("token", ""), f"http://{request.host}"
            if not (given.isascii() and secrets.compare_digest(given, self.token)):
                raise web.HTTPForbidden(
                    text="Open the link that the robot printed when it started."
                )
            if request.headers.get("Origin", own) != own:
                raise web.HTTPForbidden(text="Other sites may not use this page.")
            return await handler(request)

        application = web.Application(middlewares=[admit])
        application.add_routes([web.get("/", self._on_page), web.get("/socket", self._on_socket)])
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.2)
        await runner.setup()
        await web.SockSite(runner, self._listener).start()
        while not self._closing.is_set():
            await asyncio.sleep(0.1)
        await runner.cleanup()

    async def _on_page(self, request: web.Request) -> web.Response:
        nonce = secrets.token_hex(16)
        policy = (
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
            "img-src data:; connect-src 'self'; frame-ancestors 'none'; base-uri 'none'"
        )
        headers = {
            "Content-Security-Policy": policy,
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-store",
        }
        return web.Response(text=_page(nonce), content_type="text/html", headers=headers)

    async def _on_socket(self, request: web.Request) -> web.WebSocketResponse:
        if self._robot.watchers >= MOST_PAGES:
            raise web.HTTPServiceUnavailable(text=f"{MOST_PAGES} pages are open already.")
        link = web.WebSocketResponse(timeout=0.2, max_msg_size=1024, compress=False)
        await link.prepare(request)
        await Connection(self._robot, link).serve()
        return link
