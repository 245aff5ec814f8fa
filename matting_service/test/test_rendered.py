"""Matting's error, on scenes that we render."""

import cv2
import numpy as np
import pytest

from matting_service.options import Options
from matting_service.stages.band import refine_levels
from tracking_util.boxes import Box


def cut_out(matter, made, index, method="best", **more):
    boxes = [Box.of_mask(made.masks[index] > 0.5)]
    return matter.matte(made.image, Options(method), boxes=boxes, **more).alpha / 255


def kept(alpha, mask):
    return alpha[mask > 0.5].mean()


@pytest.mark.parametrize(("method", "ceiling"), [("best", 0.006), ("quick", 0.01)])
def test_a_box_takes_one_of_two_who_overlap(matter, scene, method, ceiling):
    made = scene().add(190, 290, stranger=True).add(60, 280)
    alpha = cut_out(matter, made, 1, method)
    assert np.square(alpha - made.masks[1]).mean() < ceiling
    assert kept(alpha, made.masks[0]) < 0.03


def test_a_trunk_in_front_is_left_out(matter, scene):
    made = scene().add(100, 300).add_pole(150, 30)
    alpha = cut_out(matter, made, 0)
    assert kept(alpha, made.masks[0]) > 0.9
    assert kept(alpha, made.masks[1]) < 0.1


def test_a_body_without_a_head(matter, scene):
    made = scene().add(60, 480)
    assert np.square(cut_out(matter, made, 0) - made.masks[0]).mean() < 0.012


def test_a_thing_in_a_box(matter, scene, stage):
    alpha = cv2.circle(np.zeros((320, 480), np.float32), (200, 160), 60, 1, -1)
    made = scene().draw(stage(130, 90, 140), alpha)
    assert np.square(cut_out(matter, made, 0, "quick") - alpha).mean() < 0.003


def test_depth_parts_two_who_are_dressed_alike(matter, scene):
    made = scene().add(150, 290).add(90, 280)
    depth = np.select([made.masks[1] > 0.5, made.masks[0] > 0.5], [1.5, 2.6], np.nan).astype("f4")
    box = [Box.of_mask(made.masks[1] > 0.5).grown(1.2)]  # as loose as a tracker's may be
    alpha = matter.matte(made.image, Options("quick"), boxes=box, depth=depth).alpha / 255
    assert kept(alpha, made.masks[1]) > 0.95
    assert kept(alpha, made.masks[0]) < 0.1


def test_a_bystander_out_of_focus_is_kept_only_on_request(matter, scene):
    made = scene(640, 400).add(400, 260, stranger=True)
    made.image = cv2.GaussianBlur(made.image, (0, 0), 4)
    made.add(40, 380)
    boxes = [Box.of_mask(mask > 0.5) for mask in made.masks]
    usual, everyone = (
        matter.matte(made.image, Options("quick", subject), boxes=boxes).alpha / 255
        for subject in ("all", "everyone")
    )
    assert kept(usual, made.masks[0]) == 0
    assert min(kept(everyone, made.masks[0]), kept(usual, made.masks[1])) > 0.85


def test_strands_and_the_gaps_between_them(matter, scene):
    random, large = np.random.default_rng(0), np.zeros((960, 1440), np.uint8)
    cv2.circle(large, (720, 480), 270, 255, -1)
    for angle in random.uniform(0, 2 * np.pi, 120):
        radii = np.linspace(260, 260 + random.uniform(40, 80), 9)
        bend = np.linspace(0, 0.1, 9) ** 1.2
        line = [720, 480] + radii[:, None] * np.stack(
            [np.cos(angle + bend), np.sin(angle + bend)], 1
        )
        cv2.polylines(large, [np.int32(line)], False, 255, 3)
    truth = cv2.resize(large, (480, 320), interpolation=cv2.INTER_AREA) / np.float32(255)
    image = scene().draw(np.full((320, 480, 3), (110, 170, 215), np.uint8), truth).image
    coarse = np.clip(4 * cv2.GaussianBlur(truth, (0, 0), 5) - 1, 0, 1)
    alpha = refine_levels(image, coarse, matter.networks.edges.refine, 1) / 255
    assert np.square(alpha - truth).mean() < 0.3 * np.square(coarse - truth).mean()
