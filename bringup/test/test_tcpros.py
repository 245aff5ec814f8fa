import socket
import time

import pytest
from geometry_msgs.msg import Twist
from hypothesis import given
from hypothesis import strategies as st
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, Image

from tracking_bringup.ros1 import messages, tcpros
from tracking_bringup.ros1.graph import NodeApi, master_uri
from tracking_util.errors import InputError


def test_an_oversized_message_is_refused_unread():
    ours, theirs = socket.socketpair()
    with ours, theirs, pytest.raises(OSError, match="over the limit"):
        theirs.send(b"\xff\xff\xff\xff")
        tcpros.read_message(ours)


@given(st.binary(max_size=60), st.sampled_from([Odometry, CameraInfo, messages.SensorState, Image]))
def test_bad_bytes_are_an_error_and_no_crash(data, kind):
    with pytest.raises(OSError, match="is not a"):
        messages.received(memoryview(data + b"\xff" * 3), kind)


def test_a_subscriber_that_stops_reading_is_dropped():
    publisher = tcpros.Publisher("127.0.0.1", messages.publisher_header("/us", "/velocity", Twist))
    api = NodeApi("127.0.0.1", {"/velocity": publisher.port})
    with tcpros.subscribe(api.uri, api.uri, "/them", "/velocity", "geometry_msgs/Twist") as link:
        while not publisher.subscribers:
            time.sleep(0.01)
        publisher.send(messages.twist_bytes(Twist()))
        assert bytes(tcpros.read_message(link)) == bytes(48)
        for _ in range(1000):
            publisher.send(bytes(100_000))
        assert publisher.subscribers == 0
    api.close()
    publisher.close()


@pytest.mark.parametrize("uri", ["turtlebot", "http://turtlebot", "http://a:b", "file:///a"])
def test_a_malformed_master_is_named(uri):
    with pytest.raises(InputError, match="not a ROS 1 address"):
        master_uri(uri)


def test_a_name_that_only_the_robot_knows_means_the_masters_machine(monkeypatch):
    def resolve(host):
        if host == "netbook":
            raise socket.gaierror("unknown")
        return host

    monkeypatch.setattr(socket, "gethostbyname", resolve)
    publisher = tcpros.Publisher("127.0.0.1", messages.publisher_header("/us", "/speed", Twist))
    api = NodeApi("127.0.0.1", {"/speed": publisher.port})
    announced, master = api.uri.replace("127.0.0.1", "netbook"), "http://127.0.0.1:11311"
    with tcpros.subscribe(announced, master, "/them", "/speed", "geometry_msgs/Twist") as link:
        assert link.getpeername() == ("127.0.0.1", publisher.port)
    api.close()
    publisher.close()
