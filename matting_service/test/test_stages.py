import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from matting_service.stages.band import CONTEXT, TILE, refine_band, refine_levels, uncertain_band
from matting_service.stages.box import clear_outside, correct_box
from matting_service.stages.colour import colour_evidence
from matting_service.stages.depth import depth_evidence
from matting_service.stages.focus import blur_radius
from matting_service.stages.foreground import estimate_foreground
from matting_service.stages.regions import PRECLASSIFIERS, connected, preclassify
from matting_service.stages.vote import hard_vote, soft_vote
from tracking_models.session import Compute
from tracking_util.boxes import Box


def two_colours():
    image = np.full((40, 60, 3), (200, 40, 40), np.uint8)
    image[:, 30:] = (30, 30, 220)
    return image


def test_the_box_grows_over_what_is_carried_but_not_over_noise():
    mask = np.full((100, 100), 0.1, np.float32)
    mask[20:80, 40:60] = mask[50:60, 60:75] = mask[5:10, 5:10] = 1
    assert correct_box(Box(42, 25, 16, 50), mask) == Box.between(39, 19, 76, 81)


@given(st.integers(0, 999), st.floats(0, 1))
def test_correction_only_grows_and_stays_inside(seed, density):
    mask = np.float32(np.random.default_rng(seed).random((30, 40)) < density)
    box = Box(10, 8, 12, 9)
    corrected = correct_box(box, mask)
    assert corrected.intersection(box) == box
    assert corrected.clipped(mask.shape) == corrected


def test_everything_outside_the_boxes_is_cleared():
    cleared = clear_outside(np.ones((10, 10), np.float32), [Box(0, 0, 2, 2), Box(5, 5, 3, 1)])
    assert cleared.sum() == 7
    assert cleared[5, 5:8].all()


@pytest.mark.parametrize(("share", "expected"), [(8, 1.0), (7, 0.66), (5, 0.5), (2, 0.0)])
def test_the_papers_vote(share, expected):
    mask = np.float32([[0.9] * share + [0.1] * (10 - share)])
    assert hard_vote(mask, np.zeros((1, 10), int), 0.7).mean() == pytest.approx(expected)


def test_the_soft_vote_moves_only_unsure_pixels():
    alpha = np.float32([[1, 1, 1, 1, 1, 1, 0.5, 0]])
    voted = soft_vote(alpha, np.zeros((1, 8), int), 1.0)
    assert voted[0, 6] > 0.6
    assert (voted[0, 0], voted[0, 7]) == (1, 0)


@pytest.mark.parametrize("method", PRECLASSIFIERS)
def test_regions_do_not_cross_an_edge(method):
    regions = preclassify(two_colours(), method)
    assert not set(regions[:, :29].ravel()) & set(regions[:, 31:].ravel())


def test_one_class_in_two_places_is_two_regions():
    assert connected(np.array([[0, 1, 0]])).tolist() == [[0, 1, 2]]


def test_the_per_image_network_learns_the_classes_and_repeats():
    pytest.importorskip("torch", reason="the paper's network needs PyTorch")
    from matting_service.stages.unsupervised import learn_classes

    labels = (two_colours()[..., 2] > 100).astype(int)
    first, second = (
        learn_classes(two_colours(), labels, iterations=60, compute=Compute()) for _ in range(2)
    )
    assert (first == labels).mean() > 0.97
    assert (first == second).all()


def test_colour_pulls_a_misplaced_edge_towards_the_true_one():
    alpha = np.tile(np.linspace(-2.2, 3.8, 60, dtype=np.float32).clip(0.02, 0.98), (40, 1))
    truth = two_colours()[..., 2] > 100
    better = colour_evidence(two_colours(), alpha, 0.5)
    assert np.abs(better - truth).mean() < 0.6 * np.abs(alpha - truth).mean()


@pytest.mark.parametrize("error", [0, 0.15])
def test_no_fringe_of_the_old_background_is_left(error):
    true = cv2.GaussianBlur(cv2.circle(np.zeros((120, 120), "f4"), (60, 60), 30, 1, -1), (0, 0), 2)
    red, green = np.array([30, 30, 200]), np.array([20, 220, 20])
    image = np.uint8(true[..., None] * red + (1 - true[..., None]) * green)
    alpha = np.uint8(255 * (true + error * 4 * true * (1 - true)).clip(0, 1) + 0.5)
    colours = estimate_foreground(image, alpha)
    assert np.abs(colours[alpha > 10] - red).max() < 20
    assert (colours[alpha == 255] == image[alpha == 255]).all()
    assert not colours[alpha == 0].any()


@given(st.integers(1, 900), st.integers(1, 900), st.integers(0, 99))
def test_tiles_cover_the_band_exactly_and_are_small(width, height, seed):
    random = np.random.default_rng(seed)
    mask = cv2.resize(np.uint8(255 * (random.random((4, 4)) > 0.5)), (width, height))
    image = cv2.resize(random.integers(256, size=(40, 40, 3), dtype=np.uint8), (width, height))

    def refiner(tile, _):
        assert max(tile.shape) <= TILE + 2 * CONTEXT
        return tile[..., 0]

    expected = np.where(uncertain_band(mask), image[..., 0], 255 * (mask > 127))
    assert (refine_band(image, mask, refiner) == expected).all()


def test_the_last_level_sees_the_pictures_own_pixels():
    image = np.random.default_rng(0).integers(256, size=(50, 900, 3), dtype=np.uint8)
    alpha = refine_levels(image, np.full((5, 90), 0.5, "f4"), lambda tile, _: tile[..., 0], 0.2)
    assert (alpha == image[..., 0]).all()


@pytest.mark.parametrize("sigma", [1.5, 4])
@pytest.mark.parametrize("contrast", [0.2, 1])
def test_blur_is_measured_whatever_the_contrast(sigma, contrast):
    image = np.uint8(contrast * cv2.GaussianBlur(two_colours(), (0, 0), sigma))
    assert blur_radius(image, np.ones((40, 60), bool)) == pytest.approx(sigma, rel=0.3)


def test_depth_denies_what_is_behind_unless_the_subject_has_no_readings():
    logits, depth = np.float32([[4] * 24 + [-1] * 16] * 20), np.float32([[2] * 20 + [4] * 20] * 20)
    evidence = depth_evidence(depth, logits)
    assert evidence[10, 5] > 0 > evidence[10, 23] + logits[10, 23]
    depth[:, :20] = np.nan
    assert not depth_evidence(depth, logits).any()
