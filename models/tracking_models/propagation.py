"""The network that carries a mask between the key frames of a video."""

from pathlib import Path

from tracking_models.catalogue import WEIGHTS
from tracking_models.session import ONE_THREAD, Compute, Session
from tracking_util.arrays import Alpha, Array

SHIPPED = WEIGHTS / "matting_propagation.onnx"
SIZE = (128, 128)
CHANNELS, CARRIED = 10, 6  # of its input, and the one that holds the mask which the flow carried


class PropagationNetwork:
    def __init__(self, path: Path = SHIPPED, compute: Compute = ONE_THREAD) -> None:
        self._session = Session(path, compute)
        if self._session.inputs != {"layers": [1, *SIZE, CHANNELS]}:
            expected = "a network written by `./run train --network propagation`"
            raise self._session.mismatch(expected)

    def correct(self, layers: Array) -> Alpha:
        alpha: Alpha = self._session.run({"layers": layers[None]})[0][0]
        return alpha
