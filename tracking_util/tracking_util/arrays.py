"""Names for the arrays that pass between modules."""

from typing import Any, TypeAlias

import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]
Image: TypeAlias = Array  # (height, width, 3) uint8, BGR
Depth: TypeAlias = Array  # (height, width) float32, metres along the optical axis, NaN if unknown
Alpha: TypeAlias = Array  # (height, width) float32 in 0..1
