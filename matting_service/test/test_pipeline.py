import cv2
import numpy as np
import pytest

from matting_service.options import METHODS, STAGES, Options
from tracking_util.boxes import Box

BOX = Box(20, 15, 345, 497)


@pytest.mark.parametrize("method", METHODS)
def test_the_person_is_kept_and_the_background_is_not(matter, astronaut, method):
    matte = matter.matte(astronaut, Options(method, iterations=20))
    assert matte.alpha[90:150, 200:250].mean() > 240
    assert matte.alpha[300:380, 120:240].mean() > 240
    assert matte.alpha[:200, 400:].mean() < 5
    assert len(np.unique(matte.alpha)) > 100


def test_nobody_gives_exactly_nothing(matter, stage):
    matte = matter.matte(stage(), Options())
    assert not matte.alpha.any()
    assert matte.boxes == []


def test_all_people_or_the_largest(matter, astronaut):
    small = cv2.copyMakeBorder(cv2.resize(astronaut, (340, 340)), 172, 0, 0, 0, cv2.BORDER_CONSTANT)
    pair = np.hstack([astronaut, small])
    both, one = (matter.matte(pair, Options("quick", s)).alpha for s in ("all", "largest"))
    assert both[250, 660] > 200
    assert both[120, 225] == one[120, 225] == 255
    assert not one[:, 512:].any()


@pytest.mark.parametrize("method", ["best", "quick", "paper"])
def test_each_stage_can_be_switched_off(matter, astronaut, method):
    def alpha(*skip):
        options = Options(method, skip=frozenset(skip), iterations=3)
        return matter.matte(astronaut[::5, ::5], options, boxes=[Box(20, 12, 40, 80)]).alpha

    usual = alpha()
    # What SAM gives is all inside the box, so there is nothing to clear.
    stages = [stage for stage in STAGES[method] if method == "paper" or stage != "clear"]
    assert [stage for stage in stages if (alpha(stage) == usual).all()] == []


def test_a_rough_mask_of_ones_own_is_refined(matter, astronaut):
    good = matter.matte(astronaut, Options(), boxes=[BOX]).alpha / 255
    rough = np.float32(cv2.resize(cv2.resize(good, (20, 20)), (512, 512), interpolation=0) > 0.5)
    refined = matter.matte(astronaut, Options(), boxes=[BOX], mask=rough).alpha / 255
    assert np.square(refined - good).mean() < 0.7 * np.square(rough - good).mean()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(2, 2), (3, 900), (900, 2)])
def test_odd_shapes(matter, astronaut, method, shape):
    image, box = cv2.resize(astronaut, shape[::-1]), Box(0, 0, *shape[::-1])
    assert matter.matte(image, Options(method, iterations=2), boxes=[box]).alpha.shape == shape


@pytest.mark.parametrize(("group", "ceiling"), [("far", 0.0025), ("hair", 0.006)])
def test_error_ceilings_on_real_photos(matter, evaluation_data, group, ceiling):
    masks, errors = sorted((evaluation_data / "matting" / group / "masks").iterdir()), []
    for mask in masks[:: len(masks) // 3]:
        image = cv2.imread(str(mask.parents[1] / "images" / f"{mask.stem}.jpg"))
        alpha = matter.matte(image, Options(subject="largest")).alpha
        errors.append(np.square((alpha - cv2.imread(str(mask), 0).astype(float)) / 255).mean())
    assert np.mean(errors) < ceiling
