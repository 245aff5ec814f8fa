import numpy as np
import pytest

from tracking_models.boxes import Box
from turtlebot_tracking.tracking.bystanders import Bystanders
from turtlebot_tracking.tracking.frames import Person

GREEN, WHITE = (np.tile(colour, (2, 1)) for colour in np.eye(2))


def person(x, looks):
    return Person(Box(x, 0, 40, 100), 0.6, looks, None)


@pytest.mark.parametrize(
    ("stranger", "unseen_for", "merged"),
    [
        (person(130, GREEN), 0.3, True),
        (person(130, GREEN), 0.0, False),
        (person(130, GREEN), 2.0, False),
        (person(130, WHITE), 0.3, False),
        (person(300, GREEN), 0.3, False),
    ],
    ids=["just vanished", "still in view", "long gone", "unlike", "far away"],
)
def test_a_detection_may_hold_a_look_alike_who_just_vanished_beside_it(
    stranger, unseen_for, merged
):
    bystanders = Bystanders()
    for time in (-0.1, 0.0):
        bystanders.update([stranger], time, None)[0].seen_apart()
    assert bystanders.may_be_merged_with(person(100, GREEN), unseen_for) == merged
