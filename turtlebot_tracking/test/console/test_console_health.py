from diagnostic_msgs.msg import DiagnosticArray

from tracking_util.ros.diagnostics import Report
from turtlebot_tracking.console.health import Health


def complaint(name, words):
    return DiagnosticArray(status=[Report(words, healthy=False).status(name)])


def test_a_node_is_missed_by_its_heartbeat_and_not_by_its_diagnostics():
    health = Health("/", 0.0)
    for node in ("tracker", "follower", "guard"):
        health.hear_heartbeat(10.0, node)
    assert health.fault(11.0) == ""
    for node in ("tracker", "follower"):
        health.hear_heartbeat(15.0, node)
    assert health.fault(15.0) == "the guard node is not running"


def test_the_cause_comes_before_its_effect_and_other_robots_do_not_count():
    health = Health("/one", 0.0)
    health.hear_diagnostics(complaint("/one/follower", "searching"), under_way=True)
    health.hear_diagnostics(complaint("/two/tracker", "no colour"), under_way=False)
    assert health.fault(1.0) == ""
    health.hear_diagnostics(complaint("/one/guard", "no depth"), under_way=False)
    health.hear_diagnostics(complaint("/one/ros1_bridge", "no master"), under_way=False)
    assert health.fault(1.0) == "no master"
