"""The mask of the tracker's target, in frames as they come."""

import numpy as np

from matting_service import refinement
from matting_service.options import Options
from matting_service.pipeline import Matter
from matting_service.progress import Progress
from matting_service.video.mask_track import MaskTrack
from tracking_models.detection.base import Detection
from tracking_util.arrays import Array, Depth, Image
from tracking_util.boxes import Box

LONGEST_CARRY = 1.0  # s over which a mask is carried
AGREEMENT = 0.7  # the overlap of the tracker's box and the mask's, below which SAM looks at once


class TargetStream:
    def __init__(self, matter: Matter) -> None:
        self._matter, self._options = matter, Options("quick")
        self._track: MaskTrack | None = None
        self._time = 0.0
        self._source: tuple[int, ...] = ()

    def alpha(
        self, image: Image, box: Box, time: float, selection: int, depth: Depth | None
    ) -> Array:
        """Bytes. A new `selection` is another target, whose mask starts afresh."""
        box, source = box.checked(image.shape), (selection, *image.shape)
        continues = source == self._source and 0 <= time - self._time <= LONGEST_CARRY
        track = self._track if continues else None
        self._source, self._time = source, time
        if track and not track.is_empty:
            track.advance(image)
            if track.is_due or track.box.overlap(box) < AGREEMENT or not track.coast():
                track.observe(box, depth)
        else:
            wanted, progress = [Detection(box, 1.0)], Progress(image.shape)
            (mask,) = self._matter.coarse_masks(
                image, wanted, self._options, progress, depth=depth
            ).values()
            track = MaskTrack(self._matter.networks, self._options, image, mask)
        self._track, alpha = track, np.zeros(image.shape[:2], np.uint8)
        refinement.paste(alpha, track.alpha([]))
        return alpha
