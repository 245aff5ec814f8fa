from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking_util.ros.pixels import ImageError, to_bgr, to_metres


def message(pixels, encoding, padding=0):
    rows = np.pad(pixels.reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)))
    return SimpleNamespace(
        height=len(pixels),
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=pixels.dtype.byteorder == ">",
        step=rows.shape[1],
        data=rows.tobytes(),
    )


@given(st.integers(0, 9), st.sampled_from("<>"), st.integers(0, 99))
def test_millimetres_and_metres_give_the_same_depth(padding, order, seed):
    millimetres = np.random.default_rng(seed).integers(1, 9000, (5, 7))
    whole = to_metres(message(millimetres.astype(f"{order}u2"), "16UC1", padding))
    real = to_metres(message((millimetres / 1000).astype(f"{order}f4"), "32FC1", padding))
    np.testing.assert_allclose(whole, millimetres / 1000, rtol=1e-6)
    np.testing.assert_allclose(real, whole, rtol=1e-6)


def test_every_way_of_saying_no_reading_is_nan():
    assert np.isnan(to_metres(message(np.float32([[0, np.nan, np.inf, -np.inf]]), "32FC1"))).all()
    assert np.isnan(to_metres(message(np.uint16([[0]]), "16UC1"))).all()


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("layout", ["rgb", "bgr", "rgba", "bgra", "grbg", "gbrg", "rggb", "bggr"])
def test_colour_comes_out_as_bgr(layout, padding):
    values = np.uint8([{"r": 200, "g": 100, "b": 20, "a": 255}[channel] for channel in layout])
    if layout[:3] in ("rgb", "bgr"):
        image = message(np.tile(values, (6, 8, 1)), f"{layout}8", padding)
    else:
        image = message(np.tile(values.reshape(2, 2), (3, 4)), f"bayer_{layout}8", padding)
    assert (to_bgr(image) == (20, 100, 200)).all()


def test_bad_images_are_explained():
    short = message(np.zeros((4, 4, 3), np.uint8), "rgb8")
    short.data = short.data[:-1]
    with pytest.raises(ImageError, match="cannot have 47 bytes"):
        to_bgr(short)
    with pytest.raises(ImageError, match="'rgb8' is not one of 16UC1"):
        to_metres(short)


def test_compressed_float_depth_is_stored_inverted():
    gain, offset = 10100.0, -1009.0
    stored = np.uint16([[0, round(gain / 2 + offset)]])
    data = np.float32([0, gain, offset]).tobytes() + cv2.imencode(".png", stored)[1].tobytes()
    metres = to_metres(SimpleNamespace(format="32FC1; compressedDepth png", data=data))
    np.testing.assert_allclose(metres, [[np.nan, 2]], atol=1e-3)


@pytest.mark.parametrize("data", [b"", bytes(12) + b"rvl data"])
def test_compressed_depth_that_is_no_png_is_explained(data):
    with pytest.raises(ImageError, match="not a whole JPEG or PNG"):
        to_metres(SimpleNamespace(format="16UC1; compressedDepth rvl", data=data))
