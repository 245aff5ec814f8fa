"""Settings and pictures that the tests of every package share."""

from pathlib import Path

import cv2
import numpy as np
import pytest
import skimage.data
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def _bgr(rgb):
    return np.ascontiguousarray(rgb[..., ::-1])


@pytest.fixture(scope="session")
def astronaut():
    return _bgr(skimage.data.astronaut())


@pytest.fixture(scope="session")
def stage():
    """stage(x, y, size) is a 480x320 frame with a cat's face at that box; stage() is without it."""
    background = cv2.resize(_bgr(skimage.data.rocket()), (480, 320), interpolation=cv2.INTER_AREA)
    face = _bgr(skimage.data.chelsea())[40:280, 120:360]

    def frame(x=None, y=120, size=70):
        image = cv2.copyMakeBorder(background, 200, 200, 200, 200, cv2.BORDER_CONSTANT)
        if x is not None:
            small = cv2.resize(face, (size, size), interpolation=cv2.INTER_AREA)
            image[200 + y : 200 + y + size, 200 + x : 200 + x + size] = small
        return image[200:-200, 200:-200].copy()

    return frame


@pytest.fixture
def sequence(tmp_path, stage):
    """An OTB-style folder: 30 frames in which the box goes from 100,120,70,70 by 4 px a frame."""
    folder = tmp_path / "data" / "Cat"
    (folder / "img").mkdir(parents=True)
    for index in range(30):
        cv2.imwrite(str(folder / "img" / f"{index + 1}.jpg"), stage(100 + 4 * index))
    rows = [f"{101 + 4 * index},121,70,70\n" for index in range(30)]
    (folder / "groundtruth_rect.txt").write_text("".join(rows))
    return folder


@pytest.fixture(scope="session")
def evaluation_data():
    folder = Path(__file__).parents[1] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the evaluation data is not beside the checkout")
    return folder
