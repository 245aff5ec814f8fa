import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking_models.crops import Patch, crop
from tracking_util.boxes import Box
from tracking_util.errors import InputError

boxes = st.builds(Box, *[st.floats(-100, 100)] * 2, *[st.floats(1, 100)] * 2)


@given(boxes, boxes)
def test_overlap_is_symmetric_and_bounded(a, b):
    assert 0 <= a.overlap(b) <= 1 + 1e-9
    assert a.overlap(b) == pytest.approx(b.overlap(a))
    assert a.overlap(a) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3", "four numbers"),
        ("a,b,c,d", "four numbers"),
        ("5,5,0,10", "empty"),
        ("5,5,-10,-10", "empty"),
        ("nan,0,5,5", "finite"),
        ("100,0,20,20", "outside the 64x48 image"),
    ],
)
def test_a_bad_box_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        Box.parse(text).checked((48, 64))


def test_a_crop_at_its_own_size_is_exact(astronaut):
    assert (crop(astronaut, Box(10, 20, 30, 40), (30, 40)) == astronaut[20:60, 10:40]).all()


def test_a_patch_keeps_its_place_when_resampled():
    patch = Patch(np.ones((40, 40), np.float32), Box(20, 10, 10, 20))
    assert Box.of_mask(patch.resampled(Box(0, 0, 50, 50), (100, 100)) > 0.5) == (40, 20, 20, 40)
