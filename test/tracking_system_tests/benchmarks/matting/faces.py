"""Whether faces stay opaque, by their lightness. A cascade finds them: it is model-labelled."""

from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from skimage.feature import Cascade

from matting_service.options import Options
from matting_service.pipeline import Matter
from tracking_models.pictures import pictures_in, read_frame
from tracking_system_tests.benchmarks.bench import Bench, table
from tracking_system_tests.benchmarks.matting.photos import truth_of
from tracking_util.arrays import Alpha, Image
from tracking_util.boxes import Box

GROUPS = ("hair", "portrait", "carried")
TONES = (0, 45, 60, 100)  # CIE L*, which depends on the light as well as on the skin
SIDE = 640  # pixels, at which faces are looked for


def _face(image: Image, truth: Alpha) -> Box | None:
    """The middle of the largest one that lies on the labelled person."""
    scale = SIDE / max(image.shape)
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    cascade = Cascade(skimage.data.lbp_frontal_face_cascade_filename())
    found = cascade.detect_multi_scale(small[..., ::-1], 1.2, 1, (24, 24), (SIDE, SIDE))
    boxes = [Box(*(f[key] / scale for key in ("c", "r", "width", "height"))) for f in found]
    middles = [box.grown(0.7) for box in boxes]
    own = [box for box in middles if truth[box.slices(image.shape)].mean() > 0.99]
    return max(own, key=lambda box: box.area, default=None)


def opacities(group: Path) -> list[list[float]]:
    """For each face, its lightness, and the share of it that is less than 90% opaque."""
    matter, rows = Matter(), []
    for path in pictures_in(group / "images"):
        image = read_frame(path)
        if face := _face(image, truth_of(path)):
            part, alpha = face.slices(image.shape), matter.matte(image, Options()).alpha
            lightness = np.median(cv2.cvtColor(image[part], cv2.COLOR_BGR2Lab)[..., 0]) / 2.55
            rows.append([float(lightness), float(np.mean(alpha[part] < 0.9 * 255))])
    return rows


def report(bench: Bench) -> None:
    groups = [group for group in bench.folder("matting").glob("*/") if group.name in GROUPS]
    faces = [face for group in groups for face in bench.once(opacities, group)]
    rows = []
    for low, high in pairwise(TONES):
        if shares := [share for lightness, share in faces if low < lightness <= high]:
            rows.append(
                [f"{low} to {high}", len(shares), f"{np.mean(shares):.2%}", f"{max(shares):.2%}"]
            )
    table("Share of a face that is under 90% opaque", ["L*", "faces", "mean", "worst"], rows)
