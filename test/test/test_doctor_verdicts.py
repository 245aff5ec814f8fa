"""The doctor's judgement of alignment and of a small move, on pictures of the stand-in's room."""

import cv2
import numpy as np
import pytest

from tracking_bringup.doctor.alignment import Alignment, compare
from tracking_bringup.doctor.drive_check import user_agrees
from tracking_bringup.doctor.movement import Move, Snapshot, judge_step, judge_stop, judge_turn
from tracking_system_tests.room import Room
from tracking_system_tests.standin import portrait
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.sensing.camera import CameraSettings, DepthView, Intrinsics, Tilt

KINECT = Intrinsics.nominal(CameraSettings(), (480, 640))


def snapshot(x=0.0, yaw=0.0, odometry=None, mirrored=False):
    room = Room(portrait())
    room.x, room.yaw = x, yaw
    colour, depth = (cv2.flip(image, 1) if mirrored else image for image in room.images())
    view = DepthView(depth / np.float32(1000), KINECT, CameraSettings(), Tilt())
    return Snapshot(odometry or Pose(x, 0, yaw), colour, KINECT, view)


def verdicts(colour, depth):
    views = depth, depth[:, ::-1], np.roll(depth, 30, 1), np.full_like(depth, 2)
    return [compare(colour, KINECT, view, KINECT, 0).alignment for view in views]


EXPECTED = [Alignment.ALIGNED, Alignment.MIRRORED, Alignment.SHIFTED, Alignment.UNKNOWN]


def test_alignment_in_the_room():
    seen = snapshot(yaw=0.3)
    assert verdicts(seen.colour, seen.depth.depth) == EXPECTED


def test_alignment_of_real_frames(evaluation_data):
    for folder in (evaluation_data / "rgbd").iterdir():
        depth = cv2.imread(str(folder / "depth.png"), cv2.IMREAD_UNCHANGED) / np.float32(5000)
        assert verdicts(cv2.imread(str(folder / "color.png")), depth) == EXPECTED


def test_the_profiles_offset_between_the_cameras_is_allowed_for():
    seen, offset = snapshot(x=1.0), 0.1
    depth = np.roll(seen.depth.depth, round(525 * offset / 1.287), 1)
    assert compare(seen.colour, KINECT, depth, KINECT, 0).alignment is Alignment.SHIFTED
    assert compare(seen.colour, KINECT, depth, KINECT, offset).alignment is Alignment.ALIGNED


@pytest.mark.parametrize(
    ("judge", "after", "mends"),
    [
        (judge_step, {"x": 0.08}, ["", ""]),
        (judge_step, {}, ["teleop", "teleop"]),
        (judge_step, {"x": -0.08, "odometry": Pose(0.08)}, ["", "sign"]),
        (judge_step, {"x": 0.08, "odometry": Pose(0.16)}, ["size", ""]),
        (judge_turn, {"yaw": 0.24}, ["", ""]),
        (judge_turn, {"yaw": 0.24, "odometry": Pose(yaw=-0.24)}, ["signs", ""]),
        (judge_turn, {"yaw": 0.24, "mirrored": True}, ["", "mirroring"]),
    ],
)
def test_a_move_is_judged_by_odometry_and_by_the_camera(judge, after, mends):
    before, end = snapshot(mirrored=after.get("mirrored")), snapshot(**after)
    found = list(judge(Move(before, end, end.pose, Velocity(0.08, 0.24), "")))
    assert [bool(finding.mend) for finding in found] == [bool(word) for word in mends]
    assert all(word in finding.mend for word, finding in zip(mends, found, strict=True))


def test_a_robot_that_rolls_on_or_was_held_back_is_named():
    move = Move(snapshot(), snapshot(x=0.12), Pose(0.08), Velocity(), "a drop")
    assert "went on moving" in judge_stop(move).text
    assert [finding.text for finding in judge_step(move)] == [
        "the guard held the robot back: a drop"
    ]


@pytest.mark.parametrize("typed", ["", "\n", "no\n", "yesterday\n", "Yes\r\n"])
def test_only_yes_lets_it_drive(typed, tmp_path, monkeypatch):
    (tmp_path / "keys").write_text(typed)
    with (tmp_path / "keys").open() as keys:
        monkeypatch.setattr("sys.stdin", keys)
        assert user_agrees(lambda: False) == (typed == "Yes\r\n")
