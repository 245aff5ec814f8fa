"""People in made-up laser scans, alone and together with a camera."""

import csv
import math
import subprocess
import sys
from itertools import count

import numpy as np
import pytest
from rosbags import rosbag1
from rosbags.typesys import Stores, get_typestore

from tracking_models.detection.base import Detection
from tracking_util.boxes import Box
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.scan_source import Scan, ScanSettings
from turtlebot_tracking.sensing.camera import CameraSettings
from turtlebot_tracking.sensing.legs import LegSettings, PlacedScan
from turtlebot_tracking.sensing.ranging import Fix
from turtlebot_tracking.tracking.frames import Framer, Person
from turtlebot_tracking.tracking.goturn.short_term import Prediction
from turtlebot_tracking.tracking.people import fusion
from turtlebot_tracking.tracking.people.leg_tracks import LegTrack, LegTracks
from turtlebot_tracking.tracking.people.track import Track
from turtlebot_tracking.tracking.pipeline import Pipeline, TrackingSettings
from turtlebot_tracking.tracking.settings import PeopleSettings
from turtlebot_tracking.tracking.states import Status

TABLE = [(x, y, 0.03) for x in (2.0, 3.0) for y in (1.4, 2.2)]
CHAIR = [(x, y, 0.02) for x in (0.8, 1.2) for y in (-1.9, -1.5)]
FURNITURE = [*TABLE, *CHAIR, (-2.0, 2.0, 0.06), (3.0, -2.5, 0.16)]  # x, y and radius


def legs(x, y, stride=0.0):
    return [(x + stride, y + 0.1, 0.06), (x - stride, y - 0.1, 0.06)]


def scan_of(discs, pose=Pose(), beams=720, seed=0):  # noqa: B008
    """In a round room."""
    rays, ranges = np.exp(1j * (np.arange(beams) * math.tau / beams - math.pi)), np.inf
    for x, y, radius in [*discs, (0, 0, 6)]:
        centre = complex(*pose.to_local(np.array([x, y]))) / rays
        with np.errstate(invalid="ignore"):
            hits = centre.real + np.sqrt(radius**2 - centre.imag**2) * (1 if radius > 1 else -1)
        ranges = np.fmin(ranges, np.where(hits > 0, hits, np.inf))
    ranges = np.random.default_rng(seed).normal(ranges, 0.01)
    return Scan(ranges, -math.pi, math.tau / beams, 0.15, 12.0, ScanSettings())


@pytest.mark.parametrize("beams", [360, 1080])
def test_furniture_does_not_become_people_as_the_robot_drives_and_turns(beams):
    tracks = LegTracks(LegSettings(), count(1).__next__)
    for step in range(90):
        pose = Pose(-1 + 0.05 * step, 0.3 * math.sin(step / 15), 0.08 * step)
        tracks.update(PlacedScan(step / 10, scan_of(FURNITURE, pose, beams, step), pose))
        assert not tracks.people(step / 10)


@pytest.mark.parametrize("beams", [360, 1080])
def test_a_walker_keeps_one_track_past_furniture_and_behind_the_robot(beams):
    tracks = LegTracks(LegSettings(), count(1).__next__)
    for step in range(60):
        x, time = 3 - 0.1 * step, step / 10
        scan = scan_of(FURNITURE + legs(x, 0.9, 0.2 * math.sin(6 * time)), beams=beams, seed=step)
        tracks.update(PlacedScan(time, scan, Pose()))
        if time > 2:
            (person,) = tracks.people(time)
            assert person.id == 1
            assert person.expected(time) == pytest.approx((x, 0.9), abs=0.3)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 0, 1])
@pytest.mark.parametrize("beams", [0, 1, 360])
def test_a_scan_that_shows_nothing_gives_nobody(value, beams):
    tracks, scan = LegTracks(LegSettings(), count(1).__next__), scan_of([])
    for step in range(8):
        tracks.update(PlacedScan(step / 10, scan._replace(ranges=np.full(beams, value)), Pose()))
    assert not tracks.people(0.7)


class Blind:
    """In GOTURN's place."""

    def start(self, *_):
        pass

    learn = refresh = start

    def look(self, _, near):
        return Prediction(near, 0.0)


class Robot:
    """It stands still. Its detector finds everybody in view, and each has a look of their own."""

    def __init__(self, render):
        self.pipeline, self._framer = Pipeline(TrackingSettings(), goturn=Blind()), Framer()
        self._render, self._steps = render, count()
        self.pipeline.finder.detector.detect = lambda _: self._found
        self.pipeline.finder.embedder.embed = self._embed

    @staticmethod
    def _embed(crop, _):
        return np.tile(
            np.eye(8, dtype=np.float32)[np.bincount(crop.ravel())[:8].argmax()], (1, 2, 1)
        )

    def see(self, *places, laser=True):
        step, image = next(self._steps), np.zeros((120, 160, 3), np.uint8)
        bodies = [(x - 0.05, x + 0.1, y - 0.2, y + 0.2, 1.7) for x, y in places]
        self._framer.odometry.add(step / 10, Pose())
        self._framer.add_depth(step / 10, self._render(bodies, wall=9), None, CameraSettings())
        if laser:
            discs = [leg for place in places for leg in legs(*place)]
            self._framer.add_scan(step / 10, scan_of(FURNITURE + discs, seed=step))
        frame, self._found = self._framer.frame(step / 10, image, None), []
        for number, (x, y) in enumerate(places, 1):
            if abs(y) < 0.45 * x:
                box = frame.surroundings.box_at(np.array([x, y]), 0.5, 1.7).clipped(image.shape)
                image[box.slices(image.shape)] = number
                self._found.append(Detection(box, 0.8))
        if not self.pipeline.has_target:
            self.pipeline.select_nearest(frame)
        return self.pipeline.update(frame, everyone=True)


def round_the_robot(step):
    return 1.3 * math.cos(step / 15), 1.3 * math.sin(step / 15)


@pytest.mark.parametrize("laser", [True, False])
def test_the_laser_keeps_a_target_who_walks_round_the_robot(render, laser):
    robot = Robot(render)
    for _ in range(10):
        robot.see(round_the_robot(0), laser=laser)
    for step in range(95):
        estimate = robot.see(round_the_robot(step), laser=laser)
        if laser:
            assert estimate.status is Status.TRACKING
            assert estimate.place == pytest.approx(round_the_robot(step), abs=0.3)
            assert [(one.id, one.is_target) for one in robot.pipeline.people] == [(1, True)]
        if step == 47:
            assert (estimate.box, estimate.place is not None) == (None, laser)
    assert estimate.box


def test_legs_that_the_camera_faces_and_does_not_confirm_are_not_the_target(render):
    robot = Robot(render)
    for _ in range(10):
        estimate = robot.see((1.6, 0.0))
    assert estimate.status is Status.TRACKING
    robot.pipeline.finder.detector.detect = lambda _: []
    robot._render = lambda bodies, wall: render([], wall=wall)
    for _ in range(15):
        estimate = robot.see((1.6, 0.0))
    assert estimate.status is not Status.TRACKING


def test_the_camera_names_somebody_whom_the_laser_found(render):
    robot, ids = Robot(render), set()
    for step in range(45):
        robot.see((1.5, -0.4), (-1 + 0.1 * step, 0.9))
        ids |= {one.id for one in robot.pipeline.people if not one.is_target}
    assert len(ids) == 1
    assert all(one.is_visible for one in robot.pipeline.people)


@pytest.mark.parametrize("yaw", [0.0, 2.5])
def test_a_roughly_ranged_person_gets_the_legs_on_their_bearing_and_not_a_neighbours(yaw):
    robot, settings = Pose(1.0, -2.0, yaw), PeopleSettings()
    fix = Fix(robot.to_world(np.array([4.6, 0.0])), spread=0.6)
    person = Track(1, 0.0, Person(Box(70, 20, 20, 60), 0.8, np.eye(2), [fix]), settings)
    own, other = (
        LegTrack(0.0, robot.to_world(np.array(at)), LegSettings()) for at in ((4, 0), (4.6, 0.5))
    )
    own.id, other.id = 2, 3
    fusion.link(0.0, robot, [person], [person], [own, other], settings)
    assert person.legs is own


def test_a_target_whose_legs_mingle_with_a_strangers_unseen_is_in_doubt(render):
    robot = Robot(render)
    for step in [0] * 10 + list(range(25)):
        robot.see(round_the_robot(step), (-2.5, 1.5))
    beside = round_the_robot(24)
    for step in range(35):
        estimate = robot.see(beside, (min(-2.5 + 0.1 * step, beside[0] - 0.45), 1.5))
        if step == 10:
            assert estimate.place is not None
    assert estimate.place is None
    assert 0.1 < estimate.candidates[1] < 0.8


@pytest.mark.parametrize(("aside", "is_kept"), [(0.0, True), (0.4, False)])
def test_legs_that_jump_out_of_the_cameras_view_no_longer_place_the_target(render, aside, is_kept):
    robot = Robot(render)
    for step in [0] * 10 + list(range(25)):
        robot.see(round_the_robot(step))
    for step in range(25, 30):
        x, y = round_the_robot(step)
        estimate = robot.see((x, y + aside))
    assert (estimate.place is not None) == is_kept


def track(*words):
    command = [sys.executable, "-m", "turtlebot_tracking", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True)


def test_floor_tracks_from_a_bag_with_only_a_laser(tmp_path):
    store, bag, table = get_typestore(Stores.ROS1_NOETIC), tmp_path / "a.bag", tmp_path / "a.csv"
    kind, types = "sensor_msgs/msg/LaserScan", store.types
    with rosbag1.Writer(bag) as writer:
        connection = writer.add_connection("/scan", kind, typestore=store)
        for step in range(20):
            stamp = types["builtin_interfaces/msg/Time"](50 + step // 10, step % 10 * 10**8)
            ranges = np.float32(scan_of(FURNITURE + legs(3 - step / 10, 0.5), seed=step).ranges)
            header = types["std_msgs/msg/Header"](step, stamp, "laser")
            numbers = -math.pi, math.pi, math.tau / 720, 0, 0.1, 0.15, 12
            message = types[kind](header, *numbers, ranges, ranges[:0])
            writer.write(connection, (900 + step) * 10**8, store.serialize_ros1(message, kind))
    for _ in range(2):  # its own table may be replaced
        assert track(bag, "--scan-topic", "scan", "--floor-tracks", table).returncode == 0
    rows = np.array([list(map(float, row.values())) for row in csv.DictReader(table.open())])
    expected = [(50 + step / 10, 1, 3 - step / 10, 0.5) for step in range(20)]
    assert rows[:, :2] == pytest.approx(np.array(expected)[:, :2])
    assert rows == pytest.approx(np.array(expected), abs=0.25)
    assert "from: /scan" in track(bag, "--scan-topic", "lidar", "--floor-tracks", table).stderr
