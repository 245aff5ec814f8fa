"""The colour profiles of pictures, as ICC bytes. None stands for sRGB."""

import io
import struct

import numpy as np
import PIL.Image
from PIL import ImageCms

from tracking_util.arrays import Image

# By the number that H.273 gives their primaries: a name, and XYZ of red, green and blue under D50.
WIDE_GAMUTS = {
    9: ("BT.2020", (0.6735, 0.2790, -0.0019, 0.1657, 0.6753, 0.0300, 0.1250, 0.0456, 0.7969)),
    12: ("Display P3", (0.5151, 0.2412, -0.0011, 0.2920, 0.6922, 0.0419, 0.1571, 0.0666, 0.7841)),
}
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


def profile_for(primaries: int) -> bytes | None:
    """For a picture that states its primaries by number: sRGB's profile, with those instead."""
    if primaries not in WIDE_GAMUTS:
        return None
    name, colours = WIDE_GAMUTS[primaries]
    old = ImageCms.getProfileDescription(SRGB).strip()
    new = name.ljust(len(old))[: len(old)]
    profile = bytearray(SRGB.tobytes().replace(old.encode("utf-16-be"), new.encode("utf-16-be")))
    profile[profile.index(b"chrm") : profile.index(b"chrm") + 4] = b"none"  # sRGB's, and optional
    for tag, colour in zip((b"rXYZ", b"gXYZ", b"bXYZ"), np.reshape(colours, (3, 3)), strict=True):
        (start,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, start + 8, *np.rint(colour * 2**16).astype(int))
    return bytes(profile)


def converted(image: Image, source: bytes | None, target: bytes | None) -> Image:
    """The same colours in another profile's numbers. Viewers ignore a damaged one, and so do we."""
    if source == target:
        return image
    picture = PIL.Image.fromarray(image[..., ::-1])
    try:
        ends = [ImageCms.ImageCmsProfile(io.BytesIO(p)) if p else SRGB for p in (source, target)]
        ImageCms.profileToProfile(picture, ends[0], ends[1], inPlace=True)
    except (ImageCms.PyCMSError, OSError):
        return image
    return np.ascontiguousarray(np.asarray(picture)[..., ::-1])
