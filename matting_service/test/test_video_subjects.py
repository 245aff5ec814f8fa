import cv2
import numpy as np
import pytest
import skimage.data

from matting_service import pipeline
from matting_service.options import Options
from matting_service.video.convert import alphas
from matting_service.video.cuts import Cuts
from matting_service.video.everyone import Everyone
from matting_service.video.subjects import Chosen
from matting_service.video.thing import Thing
from tracking_models.detection.base import Detection
from tracking_models.detection.fast import FastDetector
from tracking_util.boxes import Box


def followed(matter, made, box=None):
    frames = ((index / 10, each.image) for index, each in enumerate(made))
    return [alpha / 255 for *_, alpha in alphas(frames, matter, Options("quick"), box)]


@pytest.mark.parametrize(
    "places",
    [range(-20, 460, 25), range(430, -30, -20), range(430, -30, -55), range(430, -30, -70)],
)
def test_one_who_passes_in_front_never_becomes_the_subject(matter, scene, places):
    made = [scene(640, 320).add(230, 250).add(x, 315, stranger=True) for x in places]
    found = followed(matter, made, Box.of_mask(made[0].masks[0] > 0.5))
    taken = [alpha[each.masks[1] > 0.5].mean() for alpha, each in zip(found, made, strict=True)]
    assert max(taken) < 0.15
    assert found[-1][made[-1].masks[0] > 0.5].mean() > 0.9


@pytest.mark.parametrize(("places", "roll"), [(range(-20, 460, 30), 0), (range(430, -60, -30), 4)])
def test_a_thing_does_not_leave_with_a_passer_by_and_is_found_again(matter, scene, places, roll):
    made = [
        scene(640, 320).add_ball(300 + roll * frame).add(x, 315, stranger=True)
        for frame, x in enumerate(places)
    ]
    found = followed(matter, made, Box.of_mask(made[0].masks[0] > 0.5))
    taken = [alpha[each.masks[1] > 0.5].mean() for alpha, each in zip(found, made, strict=True)]
    assert max(taken) < 0.05
    assert found[-1][made[-1].masks[0] > 0.5].mean() > 0.9


def test_a_thing_that_the_quick_detector_takes_for_a_person_is_kept(matter, scene, monkeypatch):
    made = [scene(640, 320).add_ball(300 + 15 * frame) for frame in range(8)]
    box = Box.of_mask(made[0].masks[0] > 0.5)
    monkeypatch.setattr(FastDetector, "detect", lambda *_: [Detection(box, 0.8)])
    chosen = Chosen(matter, Options("quick"), box)
    assert all(chosen.update(each.image, frame / 10) for frame, each in enumerate(made))
    assert isinstance(chosen._known, Thing)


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


def test_a_cut_is_told_from_a_pan_a_flash_and_a_fade(astronaut, stage):
    cuts, frames = Cuts(), [astronaut[:320, x : x + 400] for x in (0, 25, 50)]
    frames += [cv2.convertScaleAbs(frames[-1], alpha=gain) for gain in (1.7, 1, 0.6, 0.3)]
    assert not any(map(cuts.is_before, frames))
    assert [cuts.is_before(frame) for frame in (stage(), stage(100), frames[0])] == [1, 0, 1]


def test_each_shot_is_cut_out_as_if_it_stood_alone(matter, scene):
    first, empty, last = scene().add(100, 280), scene(), scene()
    empty.image = cv2.resize(skimage.data.coffee()[..., ::-1], (480, 320))
    found = followed(matter, [first, first, empty, last.add(260, 270, stranger=True)])
    assert found[1].any()
    assert not found[2].any()
    assert np.square(found[3] - last.masks[0]).mean() < 0.012


def test_a_mask_does_not_stay_on_the_post_that_hides_its_person(matter, scene):
    made = [scene().add(100, 280), *(scene().add_pole(110, 190) for _ in range(2))]
    assert [alpha.any() for alpha in followed(matter, made)] == [True, False, False]


@pytest.mark.parametrize(("step", "keys"), [(0, range(1, 3)), (22, range(3, 11))])
@pytest.mark.parametrize("subject", ["largest", "everyone"])
def test_key_frames_come_sooner_for_a_walker(matter, scene, monkeypatch, step, keys, subject):
    made = [scene(640, 320).add(20 + step * frame, 280) for frame in range(15)]
    frames = ((index / 30, each.image) for index, each in enumerate(made))
    results, regions = alphas(frames, matter, Options("quick", subject), None), []
    next(results)
    encode = matter.networks.sam.encode
    monkeypatch.setattr(matter.networks.sam, "encode", lambda *a: regions.append(a) or encode(*a))
    for (*_, alpha), each in zip(results, made[1:], strict=True):
        assert np.square(alpha / 255 - each.masks[0]).mean() < 0.012
    assert len(regions) in keys


def test_sams_work_does_not_grow_with_a_group(matter, scene, monkeypatch):
    group = scene(1000, 240)
    for place in range(6):
        group.add(165 * place, 190, stranger=place % 2)
    everyone, regions = Everyone(matter, Options("quick", "everyone")), []
    monkeypatch.setattr(pipeline, "TILES_IN_ALL", 1)
    everyone.update(group.image, 0)
    encode = matter.networks.sam.encode
    monkeypatch.setattr(matter.networks.sam, "encode", lambda *a: regions.append(a) or encode(*a))
    for moment in (0.04, 0.08, 0.12):
        tracks = everyone.update(group.image, moment)
    assert len(regions) <= 6
    assert len(tracks) == 6
    assert all(track.doubt < 0.3 for track in tracks)  # each has had its turn
    for track, mask in zip(sorted(tracks, key=lambda t: t.box.x), group.masks, strict=True):
        assert track.box.overlap(Box.of_mask(mask > 0.5)) > 0.8
