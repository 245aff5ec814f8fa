"""Training samples for the edge network: an outline, a coarse mask of it, and its true alpha."""

import cv2
import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from tracking_models.crops import crop
from tracking_models.pictures import read_frame
from tracking_training.datasets.tracks import Sighting
from tracking_training.samples import hair
from tracking_training.samples.hair import noise
from tracking_util.arrays import Alpha, Array, Image
from tracking_util.boxes import Box
from tracking_util.errors import InputError

BATCH = 12
SIDE, STORED = 112, 176  # of a sample, and of the pieces that it is cut from
PIECES = 4  # of each picture
DRAWINGS = 1500
REAL, HAIRY = 0.3, 0.45  # shares of the samples; the rest are plain pasted shapes
GRID = np.indices((SIDE, SIDE), np.float32)[::-1].transpose(1, 2, 0)


def _bytes(values: Array) -> Array:
    return (values + 0.5).clip(0, 255).astype(np.uint8)


def _blurred(values: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(values, (0, 0), sigma) if sigma > 0.3 else values


def _piece(random: Generator, layers: Array, where: Array, zoom: tuple[float, float]) -> Array:
    """The surroundings of one of the true pixels of `where`, from inside the picture."""
    places = np.argwhere(where)
    side = min(STORED / random.uniform(*zoom), min(layers.shape[:2]) - 1)
    y, x = (4 * places[random.integers(len(places))]).clip(
        side / 2, np.array(layers.shape[:2]) - side / 2 - 1
    )
    return crop(layers, Box.around(x, y, side, side), (STORED, STORED))


def _any_of(random: Generator, pieces: list[Array]) -> Array:
    piece = pieces[random.integers(len(pieces))]
    y, x = random.integers(STORED - SIDE + 1, size=2)
    part = np.rot90(piece[y : y + SIDE, x : x + SIDE], int(random.integers(4)))
    return np.array(part[:, :: random.choice([-1, 1])], np.float32)


class Outlines:
    def __init__(self, sightings: list[Sighting], seed: int) -> None:
        random = np.random.default_rng(seed)
        self._real: list[Array] = []
        self._fronts: list[Array] = []
        self._backs: list[Array] = []
        for sighting in tqdm(sightings, "cutting outlines", mininterval=1):
            self._cut(sighting, random)
        if not self._real:
            raise InputError("none of the masks has an outline; each is empty, full or tiny")
        count = min(DRAWINGS, 2 * len(self._real))
        shapes = [hair.silhouette(random, STORED) for _ in range(count)]
        self._shapes = [_bytes(255 * shape) for shape in shapes]
        grown = (hair.grow(random, shape) for shape in tqdm(shapes, "drawing hair", mininterval=1))
        self._hair = [_bytes(np.dstack([255 * each.alpha, 100 * each.shade])) for each in grown]

    def _cut(self, sighting: Sighting, random: Generator) -> None:
        image, solid = read_frame(sighting.image), sighting.silhouette()
        layers = np.dstack([image, _blurred(solid * np.uint8(255), 0.7)])
        small = cv2.blur(layers[::4, ::4, 3], (3, 3))
        outline, inside, outside = (small > 60) & (small < 200), small == 255, small == 0
        if outline.any() and inside.any() and outside.any():
            for _ in range(PIECES):
                self._real.append(_piece(random, layers, outline, (0.6, 1.3)))
            for _ in range(PIECES // 2):
                self._fronts.append(_piece(random, image, inside, (1, 4)))
                self._backs.append(_piece(random, image, outside, (0.7, 2.5)))

    def _background(self, random: Generator) -> Array:
        back = _any_of(random, self._backs)
        if random.random() < 0.5:  # out of focus, as behind most portraits
            back = _blurred(back, random.uniform(1, 6))
        if random.random() < 0.25:  # a wall
            back = 0.15 * back + 0.85 * (random.uniform(0, 255) + random.normal(0, 15, 3)).astype(
                "f4"
            )
        return back

    def _pasted(self, random: Generator, hairy: bool) -> tuple[Array, Alpha]:
        front = _any_of(random, self._fronts)
        if hairy:
            alpha, shade = cv2.split(_any_of(random, self._hair))
            colour = random.choice(hair.COLOURS) * np.exp(random.normal(0, 0.07, 3)).astype("f4")
            light = 0.25 * noise(random, SIDE, 4) + random.normal(0, 0.3)
            light += random.choice([0, 0, 0.3, 0.8]) * (
                1 - cv2.blur(alpha, (13, 13)) / 255
            )  # from behind
            tone = np.exp(light) * (1 + random.uniform(0.2, 1) * (shade / 100 - 1))
            skin = (8 * (cv2.blur(alpha, (41, 41)) / 255 - random.uniform(0.75, 1.3))).clip(0, 1)
            front = skin[..., None] * front + ((1 - skin) * tone)[..., None] * colour
        else:
            alpha = (
                _any_of(random, self._shapes)
                if random.random() < 0.6
                else _any_of(random, self._real)[..., 3]
            )
        softness = random.uniform(0.3, 0.9) if random.random() < 0.7 else random.uniform(1, 3.5)
        alpha = _blurred(np.ascontiguousarray(alpha) / 255, softness)
        front, back = _blurred(front.clip(0, 255), softness), self._background(random)
        return back + alpha[..., None] * (front - back), alpha

    def _sample(self, random: Generator) -> Array:
        chance = random.random()
        if chance < REAL:
            layers = _any_of(random, self._real)
            image, alpha = layers[..., :3], layers[..., 3] / 255
        else:
            image, alpha = self._pasted(random, chance < REAL + HAIRY)
        coarse = (
            _enlarged(random, alpha)
            if chance > REAL and random.random() < 0.3
            else _rough(random, alpha)
        )
        return np.dstack([_photographed(random, image), _bytes(255 * coarse), _bytes(255 * alpha)])

    def batch(self, random: Generator) -> list[Array]:
        samples = np.stack([self._sample(random) for _ in range(BATCH)])
        return [np.ascontiguousarray(samples[..., :4]), np.ascontiguousarray(samples[..., 4])]


def _photographed(random: Generator, image: Array) -> Image:
    if random.random() < 0.15:
        image = image.mean(2, keepdims=True).repeat(3, 2)
    image = image * random.uniform(0.6, 1.15) + random.uniform(-5, 20)
    grain = 4 * random.random() ** 2 * random.standard_normal((SIDE, SIDE, 1), np.float32)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(65, 99))]
    return cv2.imdecode(cv2.imencode(".jpg", _bytes(image + grain), quality)[1], cv2.IMREAD_COLOR)


def _rough(random: Generator, alpha: Alpha) -> Alpha:
    """As a segmenter sees it: smooth, a little out of place, and unsure here and there."""
    cell = float(np.exp(random.uniform(0.1, 2)))  # pixels
    if random.random() < 0.35:  # gaps between strands are taken for the person
        disc = cv2.getStructuringElement(
            cv2.MORPH_ELLIPSE, (2 * int(random.integers(2, 9)) + 1,) * 2
        )
        alpha = cv2.morphologyEx(alpha, cv2.MORPH_CLOSE, disc)
    moved = cv2.remap(
        alpha,
        GRID + random.uniform(0.1, 0.7) * cell * noise(random, SIDE, 6, 2),
        None,
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    level = (random.normal(0.46, 0.08) + 0.07 * noise(random, SIDE, 5)).clip(0.15, 0.85)
    logits = random.uniform(8, 18) * (_blurred(moved, cell) - level)
    if random.random() < 0.4:
        doubt = (noise(random, SIDE, 5) - 0.3).clip(0, 1)
        wide = 5 * (cv2.blur(moved, (31, 31)) - 0.5) + noise(random, SIDE, 8)
        logits += doubt * (wide + 0.1 * logits - logits)
    if random.random() < 0.1:  # a user's hard mask
        logits *= 20
    return 1 / (1 + np.exp(-logits.clip(-20, 20)))


def _enlarged(random: Generator, alpha: Alpha) -> Alpha:
    """As this network's own result on a smaller copy of the picture."""
    side = int(SIDE / random.uniform(1.5, 4))
    small = _blurred(
        cv2.resize(alpha, (side, side), interpolation=cv2.INTER_AREA), random.uniform(0.3, 1)
    )
    small = small + small * (1 - small) * 0.5 * noise(random, side, 10)
    return cv2.resize(small, (SIDE, SIDE)).clip(0, 1)
