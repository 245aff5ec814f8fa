"""Whether odometry and the camera agree with a small commanded move."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from tracking_bringup.doctor.findings import Finding
from tracking_util.arrays import Image
from tracking_util.pose import Pose, Velocity, wrapped
from turtlebot_tracking.sensing.camera import DepthView, Intrinsics

AGREEING = (0.6, 1.4)  # measured over commanded; so short a move is no calibration
LEAST = Velocity(0.03, 0.1)  # m and rad that must be commanded for a verdict
OBSTACLE_RANGE = 3.5  # m
OBSTACLE_HEIGHT = 0.15  # m
FEWEST_POINTS = 20
NOT_OBEYED = "close any teleop, and check the motors' power and the velocity topic in the profile"


class Snapshot(NamedTuple):
    pose: Pose
    colour: Image
    intrinsics: Intrinsics
    depth: DepthView


class Move(NamedTuple):
    before: Snapshot
    after: Snapshot
    stopped: Pose  # by when the robot had to be still
    commanded: Velocity  # summed over time: m and rad
    guard_reason: str


def judge_step(move: Move) -> Iterator[Finding]:
    if (commanded := move.commanded.linear) < LEAST.linear:
        yield _held_back(move)
        return
    odometry = float(move.before.pose.to_local(move.after.pose.place)[0])
    told = f"told to drive {100 * commanded:.0f} cm forward"
    yield _verdict(f"{told}, odometry shows {100 * odometry:.0f} cm", odometry / commanded)
    if (seen := _approach(move.before.depth, move.after.depth)) is None:
        yield Finding("the camera cannot check the step", "let it face something 1 to 3 m away")
    else:
        mend = "check the sign of the base's velocity, and that the camera faces forward"
        yield _verdict(f"{told}, the camera shows {100 * seen:.0f} cm", seen / commanded, mend)


def judge_turn(move: Move) -> Iterator[Finding]:
    if (commanded := move.commanded.angular) < LEAST.angular:
        yield _held_back(move)
        return
    odometry = wrapped(move.after.pose.yaw - move.before.pose.yaw)
    told = f"told to turn {math.degrees(commanded):.0f} degrees left"
    yield _verdict(f"{told}, odometry shows {math.degrees(odometry):.0f}", odometry / commanded)
    if (seen := _turn(move.before, move.after)) is None:
        yield Finding("the camera cannot check the turn", "let it face something with a pattern")
    else:
        mend = "if the robot did turn left, turn off mirroring in the camera's driver"
        yield _verdict(f"{told}, the camera shows {math.degrees(seen):.0f}", seen / commanded, mend)


def judge_stop(move: Move) -> Finding:
    if move.stopped.is_near(move.after.pose):
        return Finding("the robot stood still after `stop`, though velocity was still requested")
    return Finding(
        "the robot went on moving after `stop`",
        "do not let it follow; make sure that only the guard sends velocity to the base",
    )


def _held_back(move: Move) -> Finding:
    reason = move.guard_reason or "it passed on too little"
    return Finding(f"the guard held the robot back: {reason}", "give it more free floor")


def _verdict(
    text: str, ratio: float, if_reversed: str = "correct the signs in the base's driver"
) -> Finding:
    if AGREEING[0] <= ratio <= AGREEING[1]:
        return Finding(text)
    if abs(ratio) < 0.2:
        return Finding(text, NOT_OBEYED)
    scale = "check the wheels' size in the base's driver, and that they do not slip"
    return Finding(text, if_reversed if ratio < 0 else scale)


def _approach(before: DepthView, after: DepthView) -> float | None:
    """By how much the things ahead came nearer. The floor looks the same from everywhere."""
    sample = slice(0, None, 4), slice(0, None, 4)
    first, second = before.points(*sample), after.points(*sample)
    things = (
        (first[..., 2] > OBSTACLE_HEIGHT)
        & (first[..., 0] < OBSTACLE_RANGE)
        & np.isfinite(second[..., 0])
    )
    # A wall at the side slides along itself, and so does not come nearer.
    things &= np.abs(first[..., 1]) < 0.5
    gained = (first - second)[things, 0]
    return float(np.median(gained)) if len(gained) >= FEWEST_POINTS else None


def _turn(before: Snapshot, after: Snapshot) -> float | None:
    """To the left, from how far the picture's features have moved to the right."""
    detector = cv2.ORB.create()
    (first, ours), (second, theirs) = (
        detector.detectAndCompute(snapshot.colour, None) for snapshot in (before, after)
    )
    matcher = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True)
    if not (first and second) or len(matches := matcher.match(ours, theirs)) < FEWEST_POINTS:
        return None
    columns = np.array([(first[m.queryIdx].pt[0], second[m.trainIdx].pt[0]) for m in matches])
    bearings = np.arctan(before.intrinsics.slopes(columns, columns, before.colour.shape)[0])
    return float(np.median(bearings[:, 1] - bearings[:, 0]))
