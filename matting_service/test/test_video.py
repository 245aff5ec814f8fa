from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from matting_service.command import matte_files
from matting_service.options import Options
from matting_service.video.convert import alphas
from matting_service.video.encoding import encoding
from matting_service.video.subjects import Chosen
from tracking_models.detection.fast import FastDetector
from tracking_util.boxes import Box
from tracking_util.errors import InputError

RATE = Fraction(30000, 1001)


def film(path, images, sound="aac"):
    """With half a second of silence, then half a second of a tone."""
    with av.open(str(path), "w") as file:
        video = file.add_stream("libx264", RATE, {"crf": "12"})
        video.height, video.width = images[0].shape[:2]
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
    with encoding(output := tmp_path / f"out{suffix}", float(RATE), source) as write:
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


def test_a_failure_leaves_no_file(tmp_path):
    source = film(tmp_path / "in.mp4", [np.zeros((48, 64, 3), np.uint8)])
    with pytest.raises(KeyboardInterrupt), encoding(tmp_path / "out.webm", 30, source) as write:
        write(np.zeros((48, 64, 4), np.uint8), 0)
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [source]


def followed(matter, made, box=None):
    frames = ((index / 10, each.image) for index, each in enumerate(made))
    return [alpha / 255 for *_, alpha in alphas(frames, matter, Options("quick"), box)]


def test_one_who_passes_in_front_never_becomes_the_subject(matter, scene):
    made = [scene(640, 320).add(230, 250).add(x, 315, stranger=True) for x in range(-20, 460, 25)]
    found = followed(matter, made, Box.of_mask(made[0].masks[0] > 0.5))
    taken = [alpha[each.masks[1] > 0.5].mean() for alpha, each in zip(found, made, strict=True)]
    assert max(taken) < 0.15
    assert found[-1][made[-1].masks[0] > 0.5].mean() > 0.9


def test_everyone_includes_one_who_comes_later(matter, scene):
    made = [scene().add(20, 280) for _ in range(7)]
    for each in made[3:]:
        each.add(260, 270, stranger=True)
    found = followed(matter, made)
    assert not found[2][:, 280:].any()
    assert np.square(found[-1] - sum(made[-1].masks)).mean() < 0.012


def test_a_still_scene_with_sensor_noise_does_not_flicker(matter, scene):
    random, made = np.random.default_rng(0), [scene().add(100, 280) for _ in range(6)]
    for each in made:
        each.image = cv2.add(each.image, random.normal(0, 4, each.image.shape), dtype=cv2.CV_8U)
    box = Box.of_mask(made[0].masks[0] > 0.5)
    apart = [
        matter.matte(each.image, Options("quick"), boxes=[box]).alpha / 255 for each in made[3:]
    ]
    steady = followed(matter, made, box)[3:]
    assert (
        np.square(np.diff(steady, axis=0)).mean() < 0.5 * np.square(np.diff(apart, axis=0)).mean()
    )


def test_a_boxed_person_whom_the_quick_detector_misses_is_not_taken_for_a_thing(
    matter, scene, monkeypatch
):
    monkeypatch.setattr(FastDetector, "detect", lambda *_: [])
    first, other = scene().add(100, 280), scene().add_pole(110, 190)
    chosen = Chosen(matter, Options("quick"), Box.of_mask(first.masks[0] > 0.5))
    assert chosen.update(first.image, 0)
    assert not chosen.update(other.image, 0.1)
