"""The console's server and its calls, against stand-ins for what is behind them."""

import logging
import socket
import time
from types import SimpleNamespace

import pytest
from rclpy.node import Node

from tracking_interfaces.srv import Matte
from tracking_system_tests.harness import running, until
from tracking_util.errors import InputError
from turtlebot_tracking.console.server import Server
from turtlebot_tracking.console.services import Services

UPGRADE = (
    b"GET /socket HTTP/1.1\r\nHost: robot\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
)


def test_attempts_that_the_page_gave_up_during_a_dropout_print_nothing(caplog):
    listener, asked = socket.create_server(("127.0.0.1", 0)), []
    for _ in range(5):
        with socket.create_connection(listener.getsockname()) as attempt:
            attempt.sendall(UPGRADE)
    goals = SimpleNamespace(release=lambda _: None, leader=None)
    robot = SimpleNamespace(goals=goals, watchers=0, state=None, picture=lambda: None)
    server = Server(robot, listener, SimpleNamespace(admits=lambda _: not asked.append(1)))
    until(lambda: len(asked) >= 5, "the attempts")
    time.sleep(0.2)
    server.close()
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []


def test_a_failed_download_is_one_plain_sentence():
    node = Node("page", namespace="offline")
    message = "cannot download detr.onnx (HTTPSConnectionPool(host='models', port=443): ...)"
    failure = Matte.Response(error_code=Matte.Response.FAILED, message=message)
    node.create_service(Matte, "matte", lambda *_: failure)
    services = Services(node)
    with running(node):
        until(lambda: services.has_matting, "the service")
        with pytest.raises(InputError) as refusal:
            services.cut_out().result(30)
    assert str(refusal.value).endswith("the robot needs the internet once, to download a model.")
