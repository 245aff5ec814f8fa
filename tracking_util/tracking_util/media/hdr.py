"""HDR video as an ordinary screen shows it (ITU-R BT.2100 and BT.2408).

FFmpeg's `tonemap` needs linear light, and PyAV's build lacks `zscale`, which would give it that.
"""

import av
import cv2
import numpy as np

from tracking_util.arrays import Array, Image

PQ, HLG, BT2020 = 16, 18, 9  # FFmpeg's numbers for two transfer functions, and for primaries
WHITE, PEAK = 203, 1000  # cd/m² of white paper, and of the brightest highlight that is kept
TONE_KNEE = 0.7  # of white; darker colours stay as they are
GAMMA = 2.4
TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def _luminance(signal: Array, transfer: int) -> Array:
    """In cd/m², for signals from 0 to 1. HLG's gamma is applied to each channel, as in zscale."""
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        return 10_000 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** 6.277395
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return PEAK * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2


class ToneMapper:
    """Call it with 16-bit RGB of that size, (width, height)."""

    def __init__(self, transfer: int, primaries: int, size: tuple[int, int]) -> None:
        self._light = (_luminance(np.linspace(0, 1, 2**16), transfer) / WHITE).astype("f4")
        self._primaries = TO_BT709 if primaries == BT2020 else np.eye(3)
        self._graph = graph = av.filter.Graph()
        graph.threads = 1
        graph.link_nodes(
            graph.add("buffer", "video_size={}x{}:pix_fmt=gbrpf32le:time_base=1".format(*size)),
            graph.add("tonemap", f"mobius:param={TONE_KNEE}:peak={PEAK / WHITE}:desat=0"),
            graph.add("buffersink"),
        ).configure()

    def __call__(self, rgb: Array) -> Image:
        light = cv2.transform(self._light.take(rgb), self._primaries)
        self._graph.vpush(av.VideoFrame.from_ndarray(light.clip(0, out=light), "gbrpf32le"))
        shown = cv2.convertScaleAbs(cv2.pow(self._graph.vpull().to_ndarray(), 1 / GAMMA), alpha=255)
        return cv2.cvtColor(shown, cv2.COLOR_RGB2BGR)
