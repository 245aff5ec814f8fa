import time
from contextlib import closing
from fractions import Fraction
from itertools import islice

import av
import cv2
import numpy as np
import pytest

from matting_service import cut_out
from matting_service.commands.matte import matte_files
from matting_service.pictures.rendering import GREEN
from matting_service.video import convert
from matting_service.video.clip import Clip
from matting_service.video.convert import alphas
from matting_service.video.encoding import Excerpt, encoding
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.media.video import VideoReader

RATE = Fraction(30000, 1001)


def film(path, images, sound="aac"):
    """With half a second of silence, then half a second of a tone."""
    with av.open(str(path), "w") as file:
        video = file.add_stream("libx264", RATE, {"crf": "12"})
        video.codec_context.height, video.codec_context.width = images[0].shape[:2]
        audio = file.add_stream(sound, 44100, layout="mono")
        for image in images:
            file.mux(video.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        times = np.arange(44100) / 44100
        tone = np.float32(0.5 * np.sin(2765 * times) * (times > 0.5))[None]
        frame = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
        frame.sample_rate, frame.pts = 44100, 0
        file.mux([*video.encode(None), *audio.encode(frame), *audio.encode(None)])
    return path


def played(path):
    """Its BGRA frames, its rate, and when its tone begins."""
    with av.open(str(path)) as file:
        video = file.streams.video[0]
        # FFmpeg's own VP9 decoder ignores alpha.
        is_vp9 = path.suffix == ".webm"
        decoder = av.CodecContext.create("libvpx-vp9", "r") if is_vp9 else video.codec_context
        frames = [f.to_ndarray(format="bgra") for p in file.demux(video) for f in decoder.decode(p)]
        rate = video.average_rate
    with av.open(str(path)) as file:
        sounds = [(f.time, np.abs(np.float32(f.to_ndarray())).max()) for f in file.decode(audio=0)]
    return frames, rate, next(t for t, level in sounds if level > 0.5 * max(s[1] for s in sounds))


@pytest.mark.parametrize("sound", ["aac", "flac"])
@pytest.mark.parametrize("suffix", [".webm", ".mov", ".mp4"])
def test_alpha_colour_rate_and_sound_are_kept(tmp_path, suffix, sound):
    source = film(tmp_path / "in.mkv", [np.zeros((48, 64, 3), np.uint8)] * 30, sound)
    pixels = np.full((47, 63, 4), (30, 60, 200, 255), np.uint8)
    pixels[:, 32:, 3] = 100
    with encoding(output := tmp_path / f"out{suffix}", float(RATE), Excerpt(source)) as write:
        for index in range(30):
            write(pixels[..., :3].copy() if suffix == ".mp4" else pixels, float(index / RATE))
    frames, rate, tone_at = played(output)
    assert (len(frames), float(rate)) == (30, pytest.approx(float(RATE), abs=0.01))
    assert frames[9][20, 50].tolist() == pytest.approx(
        [30, 60, 200, 255 if suffix == ".mp4" else 100], abs=4
    )
    assert tone_at == pytest.approx(0.47, abs=0.07)


def test_the_command(scene, tmp_path):
    made = [scene().add(100 + 6 * index, 280) for index in range(4)]
    source = film(tmp_path / "walk.mp4", [each.image for each in made])
    box = str(Box.of_mask(made[0].masks[0] > 0.5))
    assert matte_files([str(source), "--box", box]) == 0
    frames, *_ = played(tmp_path / "walk-cutout.webm")
    assert np.square(frames[3][..., 3] / 255 - made[3].masks[0]).mean() < 0.006
    with pytest.raises(InputError, match="no transparency; add --background"):
        matte_files([str(source), "--output", str(tmp_path / "new.mp4")])
    other = film(tmp_path / "holiday.mp4", [made[0].image])
    with pytest.raises(InputError, match="not an earlier result"):
        matte_files([str(source), "--output", str(other), "--background", "blur"])


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])  # the sound is copied, or encoded anew
def test_start_and_end_cut_the_sound_too(stage, tmp_path, suffix):
    source = film(tmp_path / "in.mp4", [stage(100 + 4 * index) for index in range(30)])
    options = {"start": 12, "end": 19, "box": (148, 120, 70, 70), "format": "mask"}
    frames, _, tone_at = played(
        output := cut_out(source, output=tmp_path / f"a{suffix}", **options)
    )
    assert len(frames) == 8
    assert Box.of_mask(frames[-1][..., 0] > 127).overlap(Box(176, 120, 70, 70)) > 0.7
    assert tone_at == pytest.approx(0.1, abs=0.05)
    with av.open(output) as file:
        assert file.duration / av.time_base < 0.35
    with pytest.raises(InputError, match="past the last frame"):
        cut_out(source, start=30)


def test_a_sheet_numbers_the_people_of_the_first_frame_that_has_any(scene, tmp_path, capsys):
    pair = scene().add(20, 280).add(260, 270, stranger=True)
    source = film(tmp_path / "in.mp4", [scene().image] * 12 + [pair.image] * 12)
    assert matte_files([str(source), "--format", "sheet", "--method", "quick"]) == 0
    assert int(capsys.readouterr().err.split()[-1]) >= 12
    boxes = (cv2.imread(str(tmp_path / "in-cutout.png"))[:340, :480] == GREEN).all(2)
    assert boxes[:, :240].sum() > 1000 < boxes[:, 240:].sum()


@pytest.mark.parametrize("ending", [KeyboardInterrupt(), InputError("it fell silent")])
def test_a_stream_is_kept_however_it_ends(mjpeg_camera, tmp_path, monkeypatch, capsys, ending):
    def three(*arguments):
        yield from islice(alphas(*arguments), 3)
        raise ending

    monkeypatch.setattr(convert, "alphas", three)
    monkeypatch.chdir(tmp_path)
    status = matte_files([mjpeg_camera.url, "--box", "100,120,70,70", "--format", "mask"])
    assert status == isinstance(ending, InputError)
    (result,) = tmp_path.iterdir()
    assert "secret" not in "".join([result.name, *capsys.readouterr()])
    assert [frame.image[155, 135, 0] > 240 for frame in VideoReader(result).frames()] == [True] * 3


def test_a_slow_reader_of_a_stream_gets_the_first_frame_and_then_recent_ones(mjpeg_camera):
    clip = Clip(mjpeg_camera.url)
    with closing(clip.frames()) as frames:
        assert next(frames)[0] == clip.number == 0
        while not clip.notes:
            time.sleep(0.05)
        next(frames)
    assert clip.number > 1
    assert "to keep up" in clip.notes[0]


def test_a_failure_leaves_no_file(tmp_path):
    source = film(tmp_path / "in.mp4", [np.zeros((48, 64, 3), np.uint8)])
    with (
        pytest.raises(KeyboardInterrupt),
        encoding(tmp_path / "out.webm", 30, Excerpt(source)) as write,
    ):
        write(np.zeros((48, 64, 4), np.uint8), 0)
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [source]
