"""The paper's box module (section 2.1)."""

import numpy as np

from tracking_util.arrays import Alpha
from tracking_util.boxes import Box

FOREGROUND = 0.5  # the paper's "mask > 0" is true nearly everywhere in a soft mask


def correct_box(box: Box, mask: Alpha) -> Box:
    """Algorithm 1: push each side outwards for as long as the mask is foreground on it.

    Top and bottom move first, column by column; then left and right, row by row.
    """
    solid = mask > FOREGROUND
    height, width = solid.shape
    rows, columns = box.slices(solid.shape)
    top, bottom, left, right = rows.start, rows.stop, columns.start, columns.stop
    if top == bottom or left == right:
        return box
    for x in range(left, right):
        while top > 0 and solid[top, x]:
            top -= 1
        while bottom < height and solid[bottom - 1, x]:
            bottom += 1
    for y in range(top, bottom):
        while left > 0 and solid[y, left]:
            left -= 1
        while right < width and solid[y, right - 1]:
            right += 1
    return Box.between(left, top, right, bottom)


def clear_outside(mask: Alpha, boxes: list[Box]) -> Alpha:
    cleared = np.zeros_like(mask)
    for box in boxes:
        inside = box.slices(mask.shape)
        cleared[inside] = mask[inside]
    return cleared
