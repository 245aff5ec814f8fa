"""Run by two_machines on its other machine: open the page's link, press Follow, and then Stop."""

import asyncio
import sys

import aiohttp
from yarl import URL


async def main(link):
    async with aiohttp.ClientSession(raise_for_status=True) as client:
        assert "Stop" in await (await client.get(link)).text()
        socket = await client.ws_connect(link.replace("/?", "/socket?"))

        async def state_with(key, value):
            async for message in socket:
                await socket.send_json(["alive"])
                state = message.type == aiohttp.WSMsgType.TEXT and message.json().get("state")
                if state and state[key] == value:
                    return state
            raise ConnectionError("the robot closed the connection")

        ready = await state_with("ready", True)
        await socket.send_json([1, "follow", ready["lastEnd"]])
        await state_with("headline", "Following")
        await socket.send_json([2, "stop"])
        reason = (await state_with("alert", "stopped"))["reason"].removeprefix("Stopped: ")
        print(f"the phone's goal at {URL(link).host} ended: {reason}")


asyncio.run(asyncio.wait_for(main(sys.argv[1]), 60))
