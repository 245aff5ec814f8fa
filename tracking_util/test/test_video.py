"""Videos as phones, editors and screen recorders save them."""

import os
import resource
import subprocess
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking_util.errors import InputError
from tracking_util.media.hdr import BT2020, HLG, PQ
from tracking_util.media.video import (
    SUFFIXES,
    VideoReader,
    _FrameClock,
    is_our_video,
    writing_video,
)


def picture(number, shape=(48, 64)):
    """Grey, with its number in its brightness, and a red corner at the top left."""
    image = np.full((*shape, 3), 20 + 3 * number, np.uint8)
    image[:16, :16] = (30, 30, 220)
    return image


def numbers(frames):
    return [None if f.image is None else round((f.image[24, 24, 1] - 19.0) / 3) for f in frames]


def encode(
    path, stamps=range(60), *, codec="libx264", sound=0, rotation=0, mirrored=False, **options
):
    with av.open(str(path), "w", container_options=options) as file:
        video = file.add_stream(codec, 30, {"qp": "4", "g": "12"} if codec == "libx264" else {})
        video.codec_context.width, video.codec_context.height = 64, 48
        video.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        video.codec_context.sample_aspect_ratio = Fraction(4, 3)
        if rotation or mirrored:
            video.set_display_rotation(rotation, hflip=mirrored)
        audio = file.add_stream("aac", 8000, layout="mono") if sound else None
        for number, stamp in enumerate(stamps):
            frame = av.VideoFrame.from_ndarray(picture(number), "bgr24")
            frame.pts, frame.time_base = stamp, Fraction(1, 30)
            file.mux(video.encode(frame))
        file.mux(video.encode(None))
        if audio:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound), "f4"), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            file.mux([*audio.encode(silence), *audio.encode(None)])
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_what_is_written_reads_back_with_its_colours_and_times(tmp_path, suffix):
    path = tmp_path / os.fsdecode(b"caf\xe9: 100%d" + suffix.encode())
    with writing_video(path, 30000 / 1001) as write:
        for number in range(20):
            write(picture(number, (47, 63)))
    reader = VideoReader(path)
    frames = list(reader.frames())
    assert [f.time for f in frames] == pytest.approx(np.arange(20) * 1001 / 30000, abs=1e-4)
    assert np.abs(frames[7].image[:47, :63].astype(int) - picture(7, (47, 63))).mean() < 3
    assert frames[7].image[4, 4].tolist() == pytest.approx((30, 30, 220), abs=6)
    assert not reader.missing
    assert os.listdir(tmp_path) == [path.name]


def test_an_mp4_is_what_browsers_play(tmp_path):
    with writing_video(path := tmp_path / "a.mp4", 30, fast=True) as write:
        for number, time in enumerate([5.0, 5.1, 5.5]):
            write(picture(number), time)
    with av.open(path) as file:
        codec = file.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    assert [f.time for f in VideoReader(path).frames()] == pytest.approx([0, 0.1, 0.5], abs=2e-3)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_longer_sound_is_no_early_end(tmp_path, suffix):
    reader = VideoReader(encode(tmp_path / f"a{suffix}", sound=5))
    frames = list(reader.frames(10))
    assert numbers(frames) == [f.number for f in frames] == list(range(10, 60))
    assert [f.time for f in frames] == [number / 30 for number in range(10, 60)]
    assert not reader.missing


def test_a_trimmed_video_starts_where_a_player_starts(tmp_path):
    reader = VideoReader(encode(tmp_path / "a.mp4", range(-20, 40)))
    assert numbers(reader.frames()) == list(range(20, 60))
    assert not reader.missing


def test_a_variable_rate_gives_true_times(tmp_path):
    stamps = [0, 1, 2, 10, 11, 40, 41]
    frames = VideoReader(encode(tmp_path / "a.mp4", stamps)).frames()
    assert [f.time for f in frames] == pytest.approx([stamp / 30 for stamp in stamps], abs=2e-3)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
def test_a_phones_video_is_turned_upright(tmp_path, rotation, mirrored):
    reader = VideoReader(encode(tmp_path / "a.mov", [0], rotation=rotation, mirrored=mirrored))
    shown = np.rot90(picture(0), rotation // 90)[:, :: -1 if mirrored else 1]
    assert np.abs(next(reader.frames()).image.astype(int) - shown).mean() < 3
    assert reader.pixel_aspect == (Fraction(3, 4) if rotation % 180 else Fraction(4, 3))


# Black, an 18% grey card, white paper and two highlights, at the signals that BT.2408 gives them.
@pytest.mark.parametrize(
    ("transfer", "signals"), [(HLG, [0, 0.38, 0.75, 0.85, 1]), (PQ, [0, 0.38, 0.58, 0.65, 0.75])]
)
def test_hdr_is_tone_mapped(tmp_path, transfer, signals):
    red = {HLG: [0.708, 0.267, 0.130], PQ: [0.533, 0.327, 0.220]}[transfer]  # BT.709's, at white
    patches = np.array([[*([signal] * 3 for signal in signals), red]])
    rgb = np.uint16(65535 * patches).repeat(32, 0).repeat(32, 1)
    with av.open(path := tmp_path / "a.mov", "w") as file:
        codec = (video := file.add_stream("libx264", 30, {"qp": "1"})).codec_context
        codec.height, codec.width, codec.pix_fmt = *rgb.shape[:2], "yuv420p10le"
        codec.color_trc, codec.color_primaries, codec.colorspace = transfer, BT2020, BT2020
        frame = av.VideoFrame.from_ndarray(rgb, "rgb48le")
        frame = frame.reformat(format=codec.pix_fmt, dst_colorspace=BT2020)
        file.mux([*video.encode(frame), *video.encode(None)])
    *greys, (b, g, r) = next(VideoReader(path).frames()).image[16, 16::32].tolist()
    assert np.ptp(greys, axis=1).max() <= 2
    black, grey, white, bright, brightest = np.array(greys)[:, 1]
    assert (black, grey) == pytest.approx((0, 108), abs=4)
    assert 235 < white < bright < brightest
    assert r > 225 and max(b, g) < 35


def test_a_tag_that_is_not_utf8_does_no_harm(tmp_path):
    with writing_video(path := tmp_path / "a.avi", 30) as write:
        write(picture(0))
    assert is_our_video(path)
    path.write_bytes(path.read_bytes().replace(b"turtle", b"caf\xe9 !"))
    assert numbers(VideoReader(path).frames()) == [0]
    assert not is_our_video(path)


@pytest.mark.parametrize("level", [0, 128, 255])
def test_greys_stay_grey_and_the_pixel_aspect_is_kept(tmp_path, level):
    with writing_video(path := tmp_path / "a.mp4", 30, pixel_aspect=Fraction(32, 27)) as write:
        write(np.full((48, 64, 3), level, np.uint8))
    with av.open(path) as file:
        stored = next(file.decode(video=0)).to_ndarray()
    assert int(stored[0, 0]) == pytest.approx(16 + level * 219 / 255, abs=1)
    assert (stored[48:] == 128).all()
    assert VideoReader(path).pixel_aspect == Fraction(32, 27)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_file_that_was_cut_off_gives_its_frames_and_says_so(tmp_path, suffix):
    options = {"movflags": "+faststart"} if suffix == ".mp4" else {}
    path = encode(tmp_path / f"a{suffix}", codec="mjpeg", **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 5])
    reader = VideoReader(path)
    count = len(list(reader.frames()))
    assert 10 < count < 45
    assert reader.missing == pytest.approx((60 - count) / 30, abs=0.1)


def test_frames_keep_their_numbers_after_a_damaged_one(tmp_path):
    path = encode(tmp_path / "a.avi", range(9), codec="mjpeg")
    with av.open(path) as file:
        packet = list(file.demux())[4]
    path.write_bytes(path.read_bytes().replace(bytes(packet), bytes(packet.size)))
    assert numbers(VideoReader(path).frames()) == [0, 1, 2, 3, None, 5, 6, 7, 8]


@pytest.mark.parametrize("name", ["notes.txt", "a.mp4", "empty.mkv"])
def test_other_files_are_refused(tmp_path, name):
    (tmp_path / name).write_text("" if "empty" in name else "Some words.\n" * 900)
    with pytest.raises(InputError, match="not a video"):
        list(VideoReader(tmp_path / name).frames())


@pytest.mark.parametrize(("suffix", "frames"), [(".mp4", 1), (".mkv", 60)])
def test_a_full_disk_is_reported_and_the_old_video_stays(tmp_path, suffix, frames):
    path = encode(tmp_path / f"a{suffix}", range(3))
    before = path.read_bytes()
    program = f"""
import numpy, pathlib, sys, tracking_util.commands as commands, tracking_util.media.video as video
def write():
    with video.writing_video(pathlib.Path(sys.argv[1]), 30) as write:
        for _ in range({frames}):
            write(numpy.random.randint(255, size=(120, 160, 3), dtype="u1"))
sys.exit(commands.exit_status(write))
"""
    done = subprocess.run(
        [sys.executable, "-B", "-c", program, path],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
    )
    assert (done.returncode, done.stderr) == (1, f"error: {path}: File too large\n")
    assert path.read_bytes() == before
    assert os.listdir(tmp_path) == [path.name]


@given(st.lists(st.none() | st.floats(-1e4, 1e4), min_size=2, max_size=30), st.floats(1, 240))
def test_times_start_at_zero_and_rise_whatever_the_stamps(stamps, rate):
    clock = _FrameClock(rate)
    times = [clock.time_of(index, stamp) for index, stamp in enumerate(stamps)]
    assert times[0] == 0
    assert (np.diff(times) > 0).all()
