import csv
import os
import signal
import subprocess
import sys
from fractions import Fraction
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from tracking_util.boxes import Box
from tracking_util.media import video as videos
from tracking_util.media.video import VideoReader, writing_video
from turtlebot_tracking.commands.track import main
from turtlebot_tracking.tracking.pipeline import Pipeline

BOX = ["--box", "100,120,70,70"]


@pytest.fixture
def track(capfd, monkeypatch):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["track", *map(str, words)])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capfd.readouterr()
        done = SimpleNamespace(returncode=ending.value.code, stdout=out, stderr=err)
        return done, list(csv.DictReader(out.splitlines()))

    return run


def box_of(row):
    return Box(*(float(row[key]) for key in "xywh"))


@pytest.fixture
def video(tmp_path, stage):
    path = tmp_path / os.fsdecode(b"ein Katzenvideo \xfc.mp4")
    with writing_video(path, 30) as write:
        for index in range(30):
            write(stage(100 + 4 * index))
    return path


def test_a_video_from_start_to_end_with_an_annotated_copy(track, video, tmp_path):
    copy = tmp_path / "new" / "out.mp4"
    _, rows = track(video, "--box", "120,120,70,70", "--start", 5, "--end", 20, "--video", copy)
    assert list(rows[0]) == ["frame", "x", "y", "w", "h", "score", "status", "ms"]
    assert [int(row["frame"]) for row in rows] == list(range(5, 21))
    assert box_of(rows[-1]).overlap(Box(180, 120, 70, 70)) > 0.75
    assert len(list(VideoReader(copy).frames())) == 16


def test_a_folder_is_read_in_counting_order(track, sequence):
    (sequence / "img" / "._1.jpg").write_bytes(b"left by macOS")
    _, rows = track(sequence, *BOX)
    assert len(rows) == 30
    assert all(
        box_of(row).overlap(Box(100 + 4 * i, 120, 70, 70)) > 0.7 for i, row in enumerate(rows)
    )


def test_with_no_box_it_takes_the_person(track, tmp_path, astronaut):
    cv2.imwrite(str(tmp_path / "0.png"), astronaut)
    assert box_of(track(tmp_path)[1][0]).overlap(Box(20, 15, 345, 497)) > 0.5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing.mp4", *BOX], "does not exist"),
        ([__file__, *BOX], "not a video"),
        (["VIDEO", "--box", "10,10,0,0"], "empty"),
        (["VIDEO", "--box", "-90,10,50,50"], "outside the 480x320 image"),
        (["VIDEO", *BOX, "--start", 30], "past the last frame"),
        (["VIDEO", *BOX, "--start", 9, "--end", 3], "before --start"),
        (["VIDEO", *BOX, "--video", "VIDEO"], "is an input"),
        ([__file__, *BOX, "--output", "VIDEO"], "--output writes CSV"),
        (["VIDEO", *BOX, "--tracker", __file__], "not an ONNX model"),
        (["VIDEO", *BOX, "--k1", 3], "classic"),
        (["VIDEO", *BOX, "--mot", "a.webm"], "--mot writes CSV"),
        (["VIDEO", *BOX, "--profile", "generic"], "only for a bag"),
        (["VIDEO", "--people", "a.csv"], "must end in .jpg"),
        (["file:///a.mp4", *BOX], "must start with one of http"),
        (["987", *BOX], "no camera /dev/video987"),
    ],
)
def test_bad_input_gets_one_clear_line(track, video, words, message):
    before = video.read_bytes()
    done, _ = track(*(video if word == "VIDEO" else word for word in words))
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert message in line
    assert video.read_bytes() == before


def test_csv_never_replaces_a_picture(track, video, sequence):
    before = (picture := sequence / "img" / "1.jpg").read_bytes()
    assert "not an earlier result" in track(video, *BOX, "--output", picture)[0].stderr
    assert picture.read_bytes() == before


def test_bad_frames_cost_only_their_own_rows(track, sequence, stage, tmp_path):
    (sequence / "img" / "11.jpg").write_bytes(b"")
    cv2.imwrite(str(sequence / "img" / "21.jpg"), stage()[:100])
    done, rows = track(sequence, *BOX, "--video", tmp_path / "out.mp4")
    assert done.returncode == 0
    assert [int(row["frame"]) for row in rows if row["status"] != "tracking"] == [10, 20]
    assert (rows[10]["status"], rows[10]["x"]) == ("unreadable", "")
    assert box_of(rows[29]).overlap(Box(216, 120, 70, 70)) > 0.7
    assert "11.jpg" in done.stderr


def test_mostly_unreadable_frames_are_an_error(track, sequence, stage):
    cv2.imwrite(str(sequence / "img" / "0.jpg"), stage()[:200])
    done, _ = track(sequence, *BOX)
    assert done.returncode == 1
    assert "30 of 31 frames could not be read" in done.stderr


def test_only_csv_reaches_standard_output(track, video, monkeypatch):
    update = Pipeline.update

    def noisy(*words, **options):
        print("from Python")
        os.write(1, b"from a C library\n")
        return update(*words, **options)

    monkeypatch.setattr(Pipeline, "update", noisy)
    done, rows = track(video, *BOX, "--end", 2)
    assert [row["frame"] for row in rows] == ["0", "1", "2"]
    assert "from a C library" in done.stderr


def test_a_lack_of_memory_is_one_line_and_the_old_output_stays(track, video, monkeypatch):
    track(video, *BOX, "--end", 1, "--output", output := video.with_name("boxes.csv"))
    old = output.read_text()
    monkeypatch.setattr(Pipeline, "update", lambda *_, **__: np.empty(2**55, "u1"))
    done, _ = track(video, *BOX, "--output", output)
    assert (done.returncode, output.read_text()) == (1, old)
    assert done.stderr.startswith("error: there is not enough memory")


@pytest.fixture
def trio(tmp_path, astronaut):
    """Three people for 9 frames: the largest at the left edge, and a small one on the right."""
    (folder := tmp_path / "trio").mkdir()
    image = np.full((400, 900, 3), 190, np.uint8)
    for x, height in ((0, 360), (330, 320), (690, 220)):
        person = cv2.resize(astronaut[:, 10:400], (height * 3 // 4, height))
        image[-height:, x : x + person.shape[1]] = person
    for index in range(9):
        cv2.imwrite(str(folder / f"{index}.jpg"), image)
    return folder


def test_people_are_numbered_and_chosen_by_number(track, trio, tmp_path):
    _, people = track(trio, "--people", tmp_path / "people.png")
    assert [row["person"] for row in people] == ["1", "2", "3"]
    assert [int(box_of(row).centre[0] // 300) for row in people] == [0, 1, 2]
    assert cv2.imread(str(tmp_path / "people.png")).shape == (400, 900, 3)
    assert box_of(track(trio, "--person", 3)[1][-1]).overlap(box_of(people[2])) > 0.7
    assert box_of(track(trio, "--end", 0)[1][0]) == box_of(people[1])
    assert "choose 1, 2, 3" in track(trio, "--person", 4)[0].stderr


@pytest.mark.parametrize(
    ("option", "name"),
    [("--output", "a.csv"), ("--mot", "a.txt"), ("--video", "a.mkv"), ("--people", "a.jpg")],
)
def test_only_an_earlier_result_is_replaced_unasked(track, trio, tmp_path, option, name):
    (path := tmp_path / name).write_text("frame,x,y,w,h,visibility\n")
    words = trio, "--end", 1, option, path
    assert "add --overwrite" in track(*words)[0].stderr
    assert path.read_text() == "frame,x,y,w,h,visibility\n"
    assert track(*words, "--overwrite")[0].returncode == track(*words)[0].returncode == 0


def test_the_annotated_copy_keeps_the_pixel_aspect(track, stage, tmp_path):
    with writing_video(tmp_path / "dvd.mp4", 30, pixel_aspect=Fraction(32, 27)) as write:
        write(stage(100))
    track(tmp_path / "dvd.mp4", *BOX, "--video", tmp_path / "copy.mp4")
    assert VideoReader(tmp_path / "copy.mp4").pixel_aspect == Fraction(32, 27)


def test_everyones_tracks_in_mot_format_count_from_one(track, trio, tmp_path):
    _, rows = track(trio, "--start", 2, "--mot", tmp_path / "tracks.txt")
    tracks = np.loadtxt(tmp_path / "tracks.txt", delimiter=",")
    assert tracks[:, :2].tolist() == [[f, person] for f in range(3, 10) for person in (1, 2, 3)]
    assert tracks[1, 2:6] == pytest.approx(box_of(rows[0]).moved(1, 1), abs=0.02)
    assert (tracks[:, 7:] == -1).all()


def test_a_stream_that_falls_silent_keeps_its_rows(track, mjpeg_camera, tmp_path, monkeypatch):
    monkeypatch.setattr(videos, "STREAM_TIMEOUT", 2.0)
    mjpeg_camera.frames = 30
    done, _ = track(mjpeg_camera.url, *BOX, "--output", tmp_path / "boxes.csv")
    assert done.returncode == 1
    assert "nothing came for 2 s" in done.stderr
    assert "secret" not in done.stderr
    assert (tmp_path / "boxes.csv").read_text().count("tracking") >= 29


def interrupted(source, folder, number):
    """Sends the signal after the fifth row."""
    command = [sys.executable, "-m", "turtlebot_tracking", source, *BOX, "--video", "out.mp4"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    folder.mkdir()
    command = ["env", "--default-signal", *command]  # the tests may run under nohup
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:
        assert all(process.stdout.readline() for _ in range(6))
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    return process.returncode


def test_ctrl_c_finishes_a_live_run(mjpeg_camera, tmp_path):
    assert interrupted(mjpeg_camera.url, tmp_path / "out", signal.SIGINT) == 0
    assert len(list(VideoReader(tmp_path / "out" / "out.mp4").frames())) >= 4


def test_a_hang_up_leaves_no_partial_file(sequence, tmp_path):
    for index in range(31, 3000):
        (sequence / "img" / f"{index}.jpg").symlink_to("30.jpg")
    assert interrupted(sequence, tmp_path / "out", signal.SIGHUP) == 130
    assert not os.listdir(tmp_path / "out")


def write_bag(path, colour, depth, *, ros=2, compressed=False, transforms=(), **options):
    store = get_typestore(Stores.ROS1_NOETIC if ros == 1 else Stores.ROS2_JAZZY)
    name = "sensor_msgs/msg/CompressedImage" if compressed else "sensor_msgs/msg/Image"

    def new(kind, *fields):
        return store.types[kind.replace("/", "/msg/")](*fields)

    def header(frame):
        return new(
            "std_msgs/Header", *[0] * (ros == 1), new("builtin_interfaces/Time", 0, 0), frame
        )

    def image(pixels, encoding):
        if compressed:
            data = bytes(12 * (encoding == "16UC1")) + cv2.imencode(".png", pixels)[1].tobytes()
            kind = "compressedDepth png" if encoding == "16UC1" else "png compressed bgr8"
            fields = f"{encoding}; {kind}", np.frombuffer(data, np.uint8)
        else:
            fields = *pixels.shape[:2], encoding, 0, pixels[0].nbytes, pixels.view("u1").ravel()
        return store.types[name](header("camera"), *fields)

    def link(parent, child, place, turn):
        parts = new("geometry_msgs/Vector3", *place), new("geometry_msgs/Quaternion", *turn)
        pose = new("geometry_msgs/Transform", *parts)
        return new("geometry_msgs/TransformStamped", header(parent), child, pose)

    serialise = store.serialize_ros1 if ros == 1 else store.serialize_cdr
    messages = image(np.nan_to_num(1000 * depth).astype("u2"), "16UC1"), image(colour, "bgr8")
    with rosbag1.Writer(path) if ros == 1 else rosbag2.Writer(path, version=8, **options) as bag:
        if transforms:
            tf = new("tf2_msgs/TFMessage", [link(*one) for one in transforms])
            topic = bag.add_connection("/tf_static", tf.__msgtype__, typestore=store)
            bag.write(topic, 10**9, serialise(tf, tf.__msgtype__))
        topics = [bag.add_connection(f"/camera/{n}/image_raw", name, typestore=store) for n in "dc"]
        for index in range(12):
            for order, (topic, message) in enumerate(zip(topics, messages, strict=True)):
                bag.write(topic, 10**9 + index * 33_000_000 + order, serialise(message, name))
    return path


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("ros", [1, 2])
def test_a_bag_is_tracked_with_its_depth(track, tmp_path, stage, render, ros, compressed):
    path = tmp_path / ("walk.bag" if ros == 1 else "walk")
    depth = render([(1.5, 1.7, -0.3, 0.3, 1)])
    write_bag(path, stage(200), depth, ros=ros, compressed=compressed)
    _, rows = track(path, "--box", "200,120,70,70")
    assert len(rows) == 12
    assert float(rows[-1]["range"]) == pytest.approx(1.57, abs=0.05)


def from_a_tall_robot():
    """A level camera 1.1 m high and 0.3 m ahead sees a box 3 m from the base, before a wall."""
    down = (np.arange(120) + 0.5 - 60) / (525 / 4)
    depth = np.repeat(np.minimum(1.1 / np.maximum(down, 1e-3), 4.7)[:, None], 160, 1)
    depth[35:113, 68:92] = 2.7
    return depth


@pytest.mark.parametrize("told_by", ["profile", "transforms", "floor"])
def test_a_bags_camera_is_where_it_really_was(track, tmp_path, stage, told_by):
    (profile := tmp_path / "tall.yaml").write_text("parameters:\n  camera: {x: 3e-1, height: 1.1}")
    half = 0.5**0.5
    links = [("base_footprint", "mast", (0, 0, 1.1), (0, 0, half, half))]
    links += [("mast", "camera", (0, -0.3, 0), (0, 0, 0, 1))]
    transforms = links if told_by == "transforms" else ()
    path = write_bag(tmp_path / "walk", stage(205), from_a_tall_robot(), transforms=transforms)
    options = ["--profile", profile] * (told_by == "profile")
    done, rows = track(path, "--box", "205,120,70,70", *options)
    ahead = -0.087 if told_by == "floor" else 0.3  # the floor does not show that
    assert float(rows[-1]["range"]) == pytest.approx(2.77 + ahead, abs=0.12)
    assert ("1.10 m high" in done.stderr) == (told_by == "floor")


def test_a_bag_that_was_cut_off_is_read_up_to_there(track, tmp_path, stage, render):
    options = {"storage_plugin": rosbag2.StoragePlugin.MCAP}
    path = write_bag(tmp_path / "walk", stage(200), render(), **options)
    (path / "metadata.yaml").unlink()
    os.truncate(path / "walk.mcap", (path / "walk.mcap").stat().st_size * 2 // 3)
    done, rows = track(path, "--box", "200,120,70,70")
    assert 3 <= len(rows) < 12
    assert "was cut off" in done.stderr


@pytest.mark.parametrize("storage", [rosbag2.StoragePlugin.MCAP, rosbag2.StoragePlugin.SQLITE3])
def test_a_split_bag_without_metadata_is_read_whole(track, tmp_path, stage, render, storage):
    one = write_bag(tmp_path / "one", stage(200), render(), storage_plugin=storage)
    (part,) = one.glob("one.*")
    (bag := tmp_path / "run").mkdir()
    packed = zstandard.compress(part.read_bytes())
    for name, data in {"0": packed, "1": packed, "2": packed[:99]}.items():
        (bag / f"run_{name}{part.suffix}.zstd").write_bytes(data)
    part.rename(bag / f"run_2{part.suffix}")  # the power went while it was being compressed
    done, rows = track(bag, "--box", "200,120,70,70", "--short-term")
    assert len(rows) == 36
    assert "run" not in done.stderr
    (bag / f"run_1{part.suffix}.zstd").write_bytes(packed[:99])
    assert f"without run_1{part.suffix}" in track(bag, *BOX, "--short-term")[0].stderr
    (bag / f"run_1{part.suffix}.zstd").unlink()
    assert "without the part after 0" in track(bag, *BOX, "--short-term")[0].stderr
