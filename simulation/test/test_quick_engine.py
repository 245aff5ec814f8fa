"""The quick engine and the scenario command, which need neither ROS nor Gazebo."""

import csv
import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tracking_simulation import command, systems
from tracking_simulation.engines.quick import networks, raycast
from tracking_simulation.engines.quick.session import quick_episode
from tracking_simulation.engines.quick.world import QuickWorld
from tracking_simulation.job import QUICK, Job
from tracking_simulation.people.walkers import Placement
from tracking_simulation.scoring.judge import judge
from tracking_simulation.worlds.furniture import Block, table_of
from tracking_simulation.worlds.scenario import scenario_of
from tracking_simulation.worlds.sources import Source
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.pose import Pose, Velocity

ROOM = {"room": [[-2, -3], [7, 3]], "vary": False}
BRIEF = ROOM | {"duration": 2, "target": {"path": [[2, 0], [4, 0]]}}
WALK = ROOM | {"target": {"speed": 0.5, "path": [{"at": [1.8, 0], "wait": 1}, [4, 1]]}}
STRAIGHT = """
from tracking_util.pose import Velocity

class Straight:
    def __init__(self, settings, context): ...
    def reset(self): ...
    def compute(self, *inputs):
        return Velocity({speed}, 0.0)
"""


def scenario(monkeypatch, *words):
    monkeypatch.setattr(sys, "argv", ["scenario", "--engine", "quick", *map(str, words)])
    command._main()


def report(document, profile="", **options):
    values = systems.parameters(profile=str(profile), document=document)
    return scores_of(Job(Source("test", document), 1, values, engine=QUICK, width=320, **options))


def scores_of(job):
    episode = quick_episode(job)
    return judge(job.scenario, list(episode.moments()), episode.outputs.result).report


@pytest.fixture
def brief(tmp_path):
    (tmp_path / "brief.yaml").write_text(json.dumps(BRIEF))
    return tmp_path / "brief.yaml"


@given(st.integers(0, 10**6))
def test_a_scan_ends_where_its_beams_first_meet_a_block(seed):
    random = np.random.default_rng(seed)
    sizes = random.uniform((-5, -5, 0, 0.1, 0.1), (5, 5, 7, 4, 1), (6, 5))
    blocks = [b for b in (Block("box", *s, 0, 1) for s in sizes) if not b.covers(np.zeros(2))]
    solid, yaw = shapely.union_all([shapely.Polygon(b.outline()) for b in blocks]), random.random()
    for beam, found in enumerate(raycast.scan(table_of(blocks), np.array([0, 0, yaw]), 0.2, 24)):
        end = Pose(yaw=yaw - math.pi + math.tau * beam / 24).to_world(np.array([20, 0]))
        met = solid.intersection(shapely.LineString([(0, 0), end]))
        assert found == pytest.approx(
            math.inf if met.is_empty else met.distance(shapely.Point(0, 0))
        )


@pytest.mark.parametrize("tilt", [0, 12, -10])
def test_depth_puts_the_floor_and_a_wall_where_they_are(tilt):
    world = QuickWorld(scenario_of(BRIEF | {"robot": {"camera_tilt": tilt}}, "", 0), 320)
    depth = world.seen_from(Pose(5, 0, 0), [Placement(0, 2, 0, 0, 0)]).depth[:, 80]
    down = np.arctan((np.arange(120) + 0.5 - 60) / (525 / 4))
    reach, pitch = depth / np.cos(down), down + math.radians(tilt)
    is_floor = np.abs(reach * np.sin(pitch) - 0.297) < 1e-3
    assert is_floor.sum() > 10
    assert (reach * np.cos(pitch))[~is_floor] == pytest.approx(6.95 - 5 + 0.087, abs=0.005)


def test_a_wall_stops_the_robot_but_not_its_wheels():
    world, away = QuickWorld(scenario_of(BRIEF, "", 0), 320), [Placement(0, 2, 0, 0, 0)]
    frame = world.advance([Velocity(0.7, 0.0)] * 1200, away)
    assert (frame.robot.x, frame.wheel_travel) == pytest.approx((6.95 - 0.178, 8.4), abs=0.01)


def test_people_who_dress_alike_embed_alike():
    def person(trousers):
        return {"path": [[2, 0]], "trousers": trousers, "top": [0.5] * 3}

    people = [person([0.02, 0.03, 0.09]), person([0.02, 0.03, 0.085]), person([0.6, 0.4, 0.2])]
    crowd = scenario_of(ROOM | {"target": people[0], "strangers": people[1:]}, "", 0)
    networks.SCENARIO.set(crowd)
    world, embedder, views = QuickWorld(crowd, 320), networks.ModelledEmbedder(), []
    for shown in (0, 0, 1, 2):
        places = [Placement(1.3, 0, -50 * (who != shown), 0, 0) for who in range(3)]
        views += [*embedder.embed(world.seen_from(Pose(), places).labels, [Box(120, 0, 80, 180)])]
    same, twin, other = embedder.similarity(np.array(views[:1]), np.array(views[1:]))[0]
    assert same > twin > 0.7 > 0.55 > other


def test_a_run_repeats_exactly_and_accounts_for_all_its_time():
    first = report(WALK)
    assert first == report(WALK)
    assert first["success"]
    spent = (
        "with_target",
        "catching_up",
        "creeping",
        "standing",
        "searching",
        "target_refused",
        "idle",
    )
    assert sum(first[f"{kind}_s"] for kind in spent) == pytest.approx(first["duration_s"])


def test_it_follows_to_the_end_in_most_buildings_and_drives_into_nothing():
    families = ("home", "office", "corridor", "lobby")
    jobs = [
        Job(Source.named(family), seed, systems.parameters(), engine=QUICK, width=320)
        for family in families
        for seed in (1, 2, 3)
    ]
    reports = [scores_of(job) for job in jobs]
    assert [(run["drove_into"], run["fell"]) for run in reports] == [(0, False)] * len(jobs)
    assert sum(run["success"] for run in reports) >= 7


def test_the_profile_builds_the_robot(tmp_path):
    (tmp_path / "cart.yaml").write_text(
        "parameters: {base.footprint: [[0.3, 0.22], [-0.25, 0.22], [-0.25, -0.22], [0.3, -0.22]],"
        " base.height: 0.8, camera.height: 0.6, camera.x: 0.1, scan.enabled: true, scan.yaw: 90}"
    )
    scores = report(WALK, tmp_path / "cart.yaml")
    assert scores["success"]
    assert scores["min_clearance_m"] == pytest.approx(1.2 - 0.3 - 0.25, abs=0.15)


def test_with_the_truth_it_is_not_fooled_by_a_twin():
    clothes = {"trousers": [0.1] * 3, "top": [0.3] * 3}
    target = {"path": [{"at": [1.8, 0], "wait": 1}, [2, 0]], "leaves": True, **clothes}
    twin = {"path": [{"at": [2.2, 2], "wait": 2}, [2.1, 0]], "speed": 1.0, **clothes}
    document = ROOM | {"duration": 8, "target": target, "strangers": [twin]}
    assert report(document, truth=("identity", "range", "map"))["on_stranger_s"] < 0.5


def test_results_are_marked_and_replace_only_earlier_results(tmp_path, brief, monkeypatch, capsys):
    words = brief, "--output", tmp_path / "out", "--width", 320
    scenario(monkeypatch, *words)
    scenario(monkeypatch, *words, "--truth", "range", "--video")
    assert "given the truth for range" in capsys.readouterr().out
    assert json.loads((tmp_path / "out" / "report.json").read_text())["truth"] == ["range"]
    assert (tmp_path / "out" / "video.mp4").stat().st_size > 1000
    (tmp_path / "out" / "trace.csv").write_text("my own")
    with pytest.raises(InputError, match=r"trace\.csv.*--overwrite"):
        scenario(monkeypatch, *words)
    assert (tmp_path / "out" / "trace.csv").read_text() == "my own"
    scenario(monkeypatch, *words, "--overwrite")
    assert len(list(csv.DictReader((tmp_path / "out" / "trace.csv").open()))) == 20


def test_a_run_of_format_2_is_an_earlier_result(tmp_path, brief, monkeypatch):
    old = shutil.copytree(Path(__file__).with_name("format_2") / "results", tmp_path / "old")
    scenario(monkeypatch, brief, "--output", old / "brief-1", "--width", 320)
    assert json.loads((old / "brief-1" / "report.json").read_text())["engine"] == "quick"


def test_a_batch_without_ros_resumes_until_a_plug_in_changes(tmp_path, brief):
    (tmp_path / "params.yaml").write_text(
        "follower: {ros__parameters: {controller: 'mine:Straight'}}"
    )
    (tmp_path / "rclpy.py").write_text("raise ImportError('the quick engine needs no ROS')")
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    words = [brief, "--engine", "quick", "--seeds", "1", "--params", tmp_path / "params.yaml"]

    def run(speed):
        (tmp_path / "mine.py").write_text(STRAIGHT.format(speed=speed))
        program = [
            sys.executable,
            "-B",
            "-m",
            command.__name__,
            *words,
            "--output",
            tmp_path / "out",
        ]
        subprocess.run(program, check=True, env={**os.environ, "PYTHONPATH": paths})
        path = tmp_path / "out" / "brief-1" / "report.json"
        return path.stat().st_mtime_ns, json.loads(path.read_text())

    first = run(0.0)
    assert (first[1]["controller"], first[1]["cause"]) == (
        "mine:Straight",
        "it stood with nothing in its way",
    )
    assert run(0.0) == first
    assert run(0.15)[1]["jerk_rms"] > first[1]["jerk_rms"] == 0


def test_the_fingerprint_changes_with_a_model_file(tmp_path):
    def fingerprint(weights):
        (tmp_path / "own.onnx").write_bytes(weights)
        os.utime(tmp_path / "own.onnx", (len(weights),) * 2)
        values = systems.parameters()
        values["tracker"]["model"] = str(tmp_path / "own.onnx")
        return Job(Source("test", BRIEF), 0, values).fingerprint()

    assert fingerprint(b"one") == fingerprint(b"one") != fingerprint(b"other")


def test_a_network_of_the_users_is_refused(tmp_path, brief, monkeypatch):
    (tmp_path / "params.yaml").write_text("tracker: {ros__parameters: {detector: detr}}")
    with pytest.raises(InputError, match="cannot run the detector detr; use --engine gazebo"):
        scenario(monkeypatch, brief, "--params", tmp_path / "params.yaml")
