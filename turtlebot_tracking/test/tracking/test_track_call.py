import cv2
import numpy as np
import pytest

from tracking_util.boxes import Box
from turtlebot_tracking import track

BOX = (100, 120, 70, 70)


def test_a_folder_and_arrays_in_either_order_give_the_same_boxes(sequence):
    read = list(track(sequence, box=BOX, end=9))
    assert [(one.frame, one.status) for one in read] == [(n, "tracking") for n in range(10)]
    assert read[-1].box.overlap(Box(136, 120, 70, 70)) > 0.7
    assert (read[0].image == cv2.imread(str(sequence / "img" / "1.jpg"))[..., ::-1]).all()
    buffer = np.empty_like(read[0].image)

    def from_one_buffer():
        for one in read:
            buffer[:] = one.image[..., ::-1]
            yield buffer

    as_rgb = track([one.image for one in read], box=np.array(BOX))
    for results in (as_rgb, track(from_one_buffer(), box=BOX, channels="bgr")):
        assert [one.box for one in results] == [one.box for one in read]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("missing.mp4", {}, "does not exist"),
        ([np.zeros((9, 9, 3))], {}, "uint8 array.*not float64"),
        (np.zeros((9, 9, 3), "u1"), {}, "one picture"),
        ([np.zeros((9, 9, 3), "u1")], {"box": BOX}, "outside"),
        ([np.zeros((9, 9, 3), "u1")], {"channels": "hsv"}, "rgb or bgr"),
        ([np.zeros((9, 9, 3), "u1")], {"settings": {"k1": 9}}, "k1"),
    ],
)
def test_bad_input_is_refused_by_the_call_itself(source, options, message):
    with pytest.raises(ValueError, match=message):
        track(source, **options)
