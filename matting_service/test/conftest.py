"""Scenes that we render, so that their alpha is known exactly."""

import cv2
import numpy as np
import pytest
import skimage.data

from matting_service.pipeline import Matter

# Round the astronaut, without her helmet.
OUTLINE = """262,24 228,15 206,21 159,55 153,70 155,99 182,133 184,153 156,154 140,160 124,177
113,205 75,236 46,278 31,324 27,368 19,393 24,432 24,477 33,511 284,511 280,460 295,410 320,370
363,349 355,304 341,264 320,243 305,235 290,205 255,173 256,161 266,138 290,117 300,95 300,77
291,48 276,31"""


class Scene:
    """Each `add` draws in front of what is there. `masks` are the parts that still show."""

    def __init__(self, astronaut, width=480, height=320):
        self.image = cv2.resize(skimage.data.rocket()[..., ::-1], (width, height))
        self.masks, self._astronaut = [], astronaut

    def draw(self, colours, alpha):
        self.image = cv2.blendLinear(colours, self.image, alpha, 1 - alpha)
        self.masks = [mask * (1 - alpha) for mask in self.masks] + [alpha]
        return self

    def add(self, x, height, *, stranger=False):
        """The astronaut, standing on the bottom edge. A stranger is mirrored, and wears blue."""
        corners = np.int32([pair.split(",") for pair in OUTLINE.split()])
        alpha = cv2.fillPoly(np.zeros((512, 512), np.float32), [corners], 1)[:, :380]
        colours = self._astronaut[:, :380].copy()
        if stranger:
            colours[190:] = colours[190:, :, ::-1]
            colours, alpha = colours[:, ::-1], alpha[:, ::-1]
        size = (round(380 * height / 512), height)
        shift = [[1, 0, x], [0, 1, len(self.image) - height]]
        layers = [
            cv2.warpAffine(
                cv2.resize(layer, size, interpolation=cv2.INTER_AREA),
                np.float32(shift),
                self.image.shape[1::-1],
            )
            for layer in (colours, alpha)
        ]
        return self.draw(*layers)

    def add_ball(self, x):
        height, width = self.image.shape[:2]
        alpha = cv2.circle(np.zeros((height, width), np.float32), (x, height - 90), 50, 1, -1)
        colours = cv2.resize(skimage.data.coffee()[..., ::-1], (width, height))
        return self.draw(np.roll(colours, x - width // 2, 1), alpha)

    def add_pole(self, x, width):
        alpha = np.zeros(self.image.shape[:2], np.float32)
        alpha[:, x : x + width] = 1
        bark = cv2.resize(skimage.data.gravel(), alpha.shape[::-1])[..., None] * [0.4, 0.6, 0.5]
        return self.draw(np.uint8(bark), alpha)


@pytest.fixture(scope="session")
def scene(astronaut):
    return lambda *size: Scene(astronaut, *size)


@pytest.fixture(scope="session")
def matter():
    return Matter()
