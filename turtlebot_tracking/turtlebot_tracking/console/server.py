"""The web server, on a thread of its own. Imports no ROS."""

import asyncio
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web

from tracking_util.errors import InputError
from turtlebot_tracking.console.access import Token
from turtlebot_tracking.console.connection import ANSWER_TIME, Connection, Robot

CUT_OUT_TIME = 600.0  # s; the first one downloads a model
SCRIPTS = ("link.js", "picture.js", "map.js", "alerts.js", "page.js")
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def _read(name: str) -> str:
    return (Path(__file__).with_name("page") / name).read_text("utf-8")


def _document(name: str, scripts: tuple[str, ...] = (), status: int = 200) -> web.Response:
    """One response holds everything, so that nothing needs a link without the token."""
    nonce = secrets.token_hex(16)
    inline = f'<style nonce="{nonce}">{_read("page.css")}</style>'
    inline += f'<script nonce="{nonce}" type="module">{"".join(map(_read, scripts))}</script>'
    policy = (
        f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
        "img-src data:; connect-src 'self'; frame-ancestors 'none'; base-uri 'none'"
    )
    headers = {
        "Content-Security-Policy": policy,
        "Referrer-Policy": "same-origin",
        "Cache-Control": "no-store",
    }
    text = _read(name).replace("</head>", f"{inline}</head>")
    return web.Response(text=text, status=status, content_type="text/html", headers=headers)


class Server:
    def __init__(self, robot: Robot, listener: socket.socket, token: Token) -> None:
        self._robot, self._listener, self._token = robot, listener, token
        self._closing = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _admits(self, request: web.Request) -> bool:
        return self._token.admits(request.query.get("token", ""))

    async def _serve(self) -> None:
        @web.middleware
        async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
            own = f"http://{request.host}"
            if not self._admits(request):
                return _document("refused.html", status=403)
            if request.headers.get("Origin", own) != own:
                raise web.HTTPForbidden(text="Other sites may not use this page.")
            return await handler(request)

        application = web.Application(middlewares=[admit])
        application.router.add_get("/", self._on_page)
        application.router.add_get("/socket", self._on_socket)
        application.router.add_post("/cutout", self._on_cut_out)
        application.router.add_post("/{kind:stop|pause}", self._on_stop)
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.2)
        await runner.setup()
        await web.SockSite(runner, self._listener).start()
        while not self._closing.is_set():
            await asyncio.sleep(0.1)
        await runner.cleanup()

    async def _on_page(self, request: web.Request) -> web.Response:
        return _document("page.html", SCRIPTS)

    async def _on_stop(self, request: web.Request) -> web.Response:
        """Also by plain HTTP, since browsers delay WebSockets after many have failed."""
        obeyed = self._robot.goals.stop(pause=request.match_info["kind"] == "pause")
        try:
            await asyncio.wait_for(asyncio.shield(asyncio.wrap_future(obeyed)), ANSWER_TIME)
        except TimeoutError:
            return web.Response(status=503, text="The guard did not answer.")
        return web.Response(status=204)

    async def _on_socket(self, request: web.Request) -> web.StreamResponse:
        link = web.WebSocketResponse(timeout=0.2, max_msg_size=1024, compress=False)
        try:
            await link.prepare(request)
        except ConnectionError:  # the page gave up on this attempt while the network was down
            return web.Response(status=408)
        await Connection(self._robot, link, lambda: self._admits(request)).serve()
        return link

    async def _on_cut_out(self, request: web.Request) -> web.Response:
        """Beside the WebSocket, so that it outlasts a stall and never holds up Stop."""
        try:
            png = await asyncio.wait_for(asyncio.wrap_future(self._robot.cut_out()), CUT_OUT_TIME)
        except (InputError, TimeoutError) as error:
            return web.Response(status=503, text=str(error) or "The matting node did not answer.")
        return web.Response(body=png, content_type="image/png")
