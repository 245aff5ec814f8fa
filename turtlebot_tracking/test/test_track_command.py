import csv
import subprocess
import sys

import cv2
import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from tracking_util.boxes import Box
from tracking_util.video import writing_video

BOX = ["--box", "100,120,70,70"]


def track(*words):
    command = [sys.executable, "-m", "turtlebot_tracking", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True)
    return done, list(csv.DictReader(done.stdout.splitlines()))


def box_of(row):
    return Box(*(float(row[key]) for key in "xywh"))


@pytest.fixture
def video(tmp_path, stage):
    path = tmp_path / "ein Katzenvideo ü.mp4"
    with writing_video(path, 30) as write:
        for index in range(30):
            write(stage(100 + 4 * index))
    return path


def test_a_video_from_start_to_end_with_an_annotated_copy(video, tmp_path):
    copy = tmp_path / "new" / "out.mp4"
    _, rows = track(video, "--box", "120,120,70,70", "--start", 5, "--end", 20, "--video", copy)
    assert list(rows[0]) == ["frame", "x", "y", "w", "h", "score", "status", "ms"]
    assert [int(row["frame"]) for row in rows] == list(range(5, 21))
    assert box_of(rows[-1]).overlap(Box(180, 120, 70, 70)) > 0.75
    assert cv2.VideoCapture(str(copy)).get(cv2.CAP_PROP_FRAME_COUNT) == 16


def test_a_folder_is_read_in_counting_order(sequence):
    (sequence / "img" / "._1.jpg").write_bytes(b"left by macOS")
    _, rows = track(sequence, *BOX)
    assert len(rows) == 30
    assert all(
        box_of(row).overlap(Box(100 + 4 * i, 120, 70, 70)) > 0.7 for i, row in enumerate(rows)
    )


def test_with_no_box_it_takes_the_person(tmp_path, astronaut):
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
    ],
)
def test_bad_input_gets_one_clear_line(video, words, message):
    before = video.read_bytes()
    done, _ = track(*(video if word == "VIDEO" else word for word in words))
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert message in line
    assert video.read_bytes() == before


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("ros", [1, 2])
def test_a_bag_is_replayed_with_its_depth(tmp_path, stage, render, ros, compressed):
    store = get_typestore(Stores.ROS1_NOETIC if ros == 1 else Stores.ROS2_JAZZY)
    stamp = store.types["builtin_interfaces/msg/Time"](0, 0)
    header = store.types["std_msgs/msg/Header"](*[0] * (ros == 1), stamp, "camera")
    name = "sensor_msgs/msg/CompressedImage" if compressed else "sensor_msgs/msg/Image"

    def image(pixels, encoding):
        if compressed:
            data = bytes(12 * (encoding == "16UC1")) + cv2.imencode(".png", pixels)[1].tobytes()
            kind = "compressedDepth png" if encoding == "16UC1" else "png compressed bgr8"
            return store.types[name](header, f"{encoding}; {kind}", np.frombuffer(data, np.uint8))
        data = pixels.view(np.uint8).ravel()
        return store.types[name](header, *pixels.shape[:2], encoding, 0, pixels[0].nbytes, data)

    depth = np.nan_to_num(1000 * render([(1.5, 1.7, -0.3, 0.3, 1)])).astype(np.uint16)
    path = tmp_path / ("walk.bag" if ros == 1 else "walk")
    serialise = store.serialize_ros1 if ros == 1 else store.serialize_cdr
    with rosbag1.Writer(path) if ros == 1 else rosbag2.Writer(path, version=8) as bag:
        topics = [bag.add_connection(f"/camera/{n}/image_raw", name, typestore=store) for n in "dc"]
        for index in range(12):
            messages = image(depth, "16UC1"), image(stage(200), "bgr8")
            for order, (topic, message) in enumerate(zip(topics, messages, strict=True)):
                bag.write(topic, 10**9 + index * 33_000_000 + order, serialise(message, name))
    _, rows = track(path, "--box", "200,120,70,70")
    assert len(rows) == 12
    assert float(rows[-1]["range"]) == pytest.approx(1.57, abs=0.05)
