"""Say what is missing between here and a moving robot, and how to mend it."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import rclpy
from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import parameter_value_to_python

from tracking_bringup.arguments import add_options
from tracking_bringup.description import Arguments, namespace_of, parameter_values
from tracking_bringup.doctor.create3_checks import check_button, check_reflexes
from tracking_bringup.doctor.drive_check import DriveCheck, user_agrees
from tracking_bringup.doctor.findings import Finding, check_models
from tracking_bringup.doctor.node import Doctor
from tracking_bringup.nodes.settings import BridgeSettings
from tracking_bringup.parameter_values import settings_from
from tracking_bringup.profiles import load_profile
from tracking_bringup.ros1.checks import check_ros1
from tracking_util.commands import exit_status
from tracking_util.errors import InputError
from tracking_util.ros.spinning import ros_until_signal

LISTENING = 4.0  # s
DISCOVERY = 3.0  # s


def _live_parameters(namespace: str, owner: str) -> dict[str, Any]:
    """A running node's, which may differ from the files'; empty if it does not answer."""
    node = Node("doctor_parameters", namespace=namespace)

    def ask(kind: Any, name: str, **fields: object) -> Any:
        client = node.create_client(kind, f"{owner}/{name}")
        if not client.wait_for_service(DISCOVERY):
            return None
        answer = client.call_async(kind.Request(**fields))
        rclpy.spin_until_future_complete(node, answer, timeout_sec=DISCOVERY)
        return answer.result()

    try:
        listed = ask(ListParameters, "list_parameters")
        names = listed.result.names if listed else []
        got = names and ask(GetParameters, "get_parameters", names=names)
        values = map(parameter_value_to_python, got.values if got else [])
        return dict(zip(names, values, strict=False))
    finally:
        node.destroy_node()


def _create3(namespace: str) -> Iterator[Finding]:
    """A TurtleBot 4 on Jazzy keeps its base's own nodes in a namespace below its own."""
    base = _live_parameters(namespace, "_do_not_use/motion_control")
    yield from check_reflexes(base or _live_parameters(namespace, "motion_control"))
    yield from check_button(_live_parameters(namespace, "turtlebot4_node"))


def _examine(args: Arguments, interrupted: Callable[[], bool], *, drive: bool) -> Iterator[Finding]:
    profile = load_profile(args.profile)
    values = parameter_values(args)
    yield from check_models(values)
    if "ros1_bridge" in profile.drivers:
        yield from check_ros1(settings_from(BridgeSettings, values["ros1_bridge"]))
    if live := _live_parameters(namespace_of(args), "guard"):
        yield Finding("using the running guard's parameters")
    doctor = Doctor(namespace_of(args), profile, live or values["guard"])
    executor = SingleThreadedExecutor()
    executor.add_node(doctor)
    doctor.trigger_configure()
    if not (doctor.configured and doctor.trigger_activate() and doctor.active):
        raise InputError(doctor.inactive_reason)
    end = time.monotonic() + LISTENING
    while time.monotonic() < end and not interrupted():
        executor.spin_once(timeout_sec=0.1)
    drivers = [name for name in profile.drivers if name in ("ros1_bridge", "create3_hazards")]
    found = list(doctor.findings([*drivers, "guard", "tracker", "follower"]))
    found += _create3(namespace_of(args)) if "create3_hazards" in drivers else []
    yield from found
    if drive and any(finding.mend for finding in found):
        print("The robot was not driven: mend the above first.")
    elif drive and user_agrees(interrupted):
        yield from DriveCheck(doctor, executor, doctor.snapshot, interrupted).findings()
    elif drive:
        print("The robot was not driven.")


def main() -> None:
    parser = argparse.ArgumentParser("./run doctor", description=__doc__)
    parser.add_argument(
        "--drive", action="store_true", help="then ask, and move a few centimetres as a check"
    )
    add_options(parser, only=("profile", "namespace", "params_file", "ros1_master"))
    options = vars(parser.parse_args())
    drive, args = options.pop("drive"), Arguments(**options)

    def examine() -> int:
        problems = 0
        with ros_until_signal() as interrupted:
            for finding in _examine(args, interrupted, drive=drive):
                print(finding, flush=True)
                problems += bool(finding.mend)
        print(f"{problems} to mend" if problems else "Ready to follow")
        return int(problems > 0)

    sys.exit(exit_status(examine))


if __name__ == "__main__":
    main()
