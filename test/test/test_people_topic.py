"""The tracker node's tracks of everyone, its live parameters and its plug-ins, on the stand-in."""

import time

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.parameter import Parameter
from visualization_msgs.msg import MarkerArray

from tracking_interfaces.msg import People, Target
from tracking_interfaces.srv import SelectTarget
from tracking_system_tests.harness import User, running, until
from tracking_system_tests.standin import Habits, StandIn
from turtlebot_tracking.nodes.tracker import TrackerNode
from turtlebot_tracking.tracking.networks import OurDetector


class Fragile(OurDetector):
    fault = None

    def detect(self, image):
        if Fragile.fault == "raises":
            raise RuntimeError("out of order")
        while Fragile.fault == "hangs":
            time.sleep(0.05)
        return super().detect(image)


@pytest.fixture(scope="module")
def scene():
    chosen = [Parameter("detector", value=f"{__name__}:Fragile")]
    tracker = TrackerNode(namespace="people_topic", parameter_overrides=chosen)
    robot, user = StandIn(Habits(), "people_topic"), User("people_topic")
    tracker.trigger_configure()
    tracker.trigger_activate()
    with running(robot, user, tracker):
        yield tracker, user


def heard(user, kind, topic, condition):
    messages = []
    subscription = user.create_subscription(kind, topic, messages.append, 10)
    try:
        return until(lambda: next(filter(condition, list(messages)), None), f"news on {topic}")
    finally:
        user.destroy_subscription(subscription)


def placed(message):
    return [person for person in message.people if person.has_position]


def test_a_person_is_published_in_3d_and_keeps_their_id_when_selected_by_it(scene):
    _, user = scene
    before = heard(user, People, "people", placed)
    person = placed(before)[0]
    assert (before.odometry_frame, person.is_target) == ("odom", False)
    assert (person.position.x, person.position.y) == pytest.approx((2.2, 0), abs=0.2)
    assert np.linalg.eigvalsh(person.covariance.reshape(4, 4)).min() > 0
    listening = user.create_subscription(People, "people", lambda _: None, 1)
    refused = user.call(SelectTarget, "select_target", SelectTarget.Request(id=999))
    assert not refused.success
    assert "person 999 is not in view" in refused.message
    user.insist(SelectTarget, "select_target", SelectTarget.Request(id=person.id))
    after = heard(user, People, "people", lambda m: any(one.is_target for one in m.people))
    assert [one.id for one in after.people if one.is_target] == [person.id]
    markers = heard(user, MarkerArray, "people/markers", lambda m: len(m.markers) > 1).markers
    assert str(person.id) in [marker.text for marker in markers]
    user.destroy_subscription(listening)


def test_thresholds_change_at_once_and_are_checked(scene):
    tracker, user = scene

    def change(name, value):
        return tracker.set_parameters([Parameter(name, value=value)])[0]

    assert "0.1 to 0.95" in change("people.sure_score", 2.0).reason
    assert "read at configure" in change("detector", "detr").reason
    user.select()
    assert change("people.sure_score", 0.95).successful
    assert "no person" in user.call(SelectTarget, "select_target").message
    assert change("people.sure_score", 0.4).successful


@pytest.mark.parametrize("fault", ["raises", "hangs"])
def test_a_failing_detector_ends_the_selection_and_is_named(scene, fault, monkeypatch):
    _, user = scene
    user.select()
    monkeypatch.setattr(Fragile, "fault", fault)
    until(lambda: user.target.status == Target.NO_TARGET, "the target to go")
    heard(user, DiagnosticArray, "/diagnostics", lambda m: ":Fragile " in m.status[0].message)
    Fragile.fault = None
    user.select()


@pytest.mark.needs("vision_msgs")
def test_people_are_also_published_as_vision_msgs(scene):
    from vision_msgs.msg import Detection3DArray

    found = heard(scene[1], Detection3DArray, "people/detections", lambda m: m.detections)
    person = found.detections[0]
    assert (found.header.frame_id, person.results[0].hypothesis.class_id) == ("odom", "person")
    assert person.id.isdigit()
    assert person.bbox.center.position.x == pytest.approx(2.2, abs=0.2)
