import pytest

from tracking_models.detection.base import Detection
from tracking_models.detection.detr import _holder
from tracking_util.boxes import Box

WALKER = Detection(Box(200, 100, 60, 170), 1.0)


@pytest.mark.parametrize(
    ("umbrella", "is_held"),
    [
        (Box(180, 70, 100, 45), True),
        (Box(160, 75, 110, 90), True),  # over a shoulder
        (Box(100, 40, 260, 70), False),  # a parasol
        (Box(210, 95, 45, 15), False),  # far behind
        (Box(250, 70, 100, 45), False),  # somebody else's
        (Box(180, 10, 100, 45), False),  # high above
    ],
)
def test_an_umbrella_belongs_to_whoever_is_under_it(umbrella, is_held):
    assert (_holder(umbrella, [WALKER]) is WALKER) == is_held
