import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from matting_service.pictures.photos import read_mask, read_photo
from tracking_util.errors import InputError


@pytest.fixture
def picture(astronaut):
    return Image.fromarray(astronaut[:200, 100:400, ::-1])


def rotated(picture, path):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif.tobytes(), quality=95)


WAYS = {
    "turned.JPG": rotated,
    "turned.webp": rotated,
    "turned.png": rotated,
    "turned.avif": rotated,
    "turned.HEIC": rotated,
    "web.jfif": lambda picture, path: picture.save(path, quality=95),
    "still.gif": lambda picture, path: picture.quantize().save(path),
    "cmyk.jpeg": lambda picture, path: picture.convert("CMYK").save(path, quality=95),
    "palette.png": lambda picture, path: picture.quantize().save(path),
    "opaque.png": lambda picture, path: picture.convert("RGBA").save(path),
    "照片 é.png": lambda picture, path: picture.save(path),
    "really a png.jpg": lambda picture, path: picture.save(path, "PNG"),
    "deep.png": lambda picture, path: cv2.imwrite(str(path), np.uint16(picture)[..., ::-1] * 257),
}


@pytest.mark.parametrize("name", WAYS)
def test_however_it_was_saved_it_is_the_same_picture(tmp_path, picture, name):
    WAYS[name](picture, tmp_path / name)
    photo = read_photo(tmp_path / name)
    assert np.abs(photo.image - np.int16(picture)[..., ::-1]).mean() < 4
    assert photo.opacity is None


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_grey_of_either_depth(tmp_path, picture, scale):
    grey = np.asarray(picture.convert("L"))
    cv2.imwrite(str(tmp_path / "a.png"), grey * scale)
    assert (read_photo(tmp_path / "a.png").image == grey[..., None]).all()


def test_what_lies_under_transparency_is_not_seen(tmp_path, picture):
    picture.putalpha(0)
    picture.save(tmp_path / "a.png")
    assert (read_photo(tmp_path / "a.png").visible() == 255).all()


@pytest.mark.parametrize(
    "paint",
    [
        lambda on: on * np.uint8(255),
        lambda on: on,
        lambda on: on * np.uint16(65535),
        lambda on: on.astype(np.uint16),
        lambda on: on[..., None] * np.uint8([0, 0, 128]),
        lambda on: np.dstack([on * 0 + 9] * 3 + [on * 255]),
    ],
    ids=["grey", "labels", "16-bit", "16-bit labels", "colour", "cut-out"],
)
def test_masks_as_tools_save_them(tmp_path, paint):
    on = np.pad(np.ones((9, 9), np.uint8), 6)
    cv2.imwrite(str(tmp_path / "a.png"), paint(on))
    assert (read_mask(tmp_path / "a.png") == on).all()


@pytest.mark.parametrize("side", [10_001, 60_000])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, side):
    data = bytearray(cv2.imencode(".png", np.zeros((1, 1), np.uint8))[1])
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(InputError, match="100 megapixels"):
        read_photo(tmp_path / "a.png")


def test_half_a_file_is_an_error(tmp_path, picture):
    picture.save(path := tmp_path / "a.jpg")
    path.write_bytes(path.read_bytes()[:4000])
    with pytest.raises(InputError, match="damaged"):
        read_photo(path)
