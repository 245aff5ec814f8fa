"""Reading pictures and masks as phones and editors save them."""

import io
import mimetypes
import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
import PIL.Image
import pillow_heif
from PIL import ImageCms, ImageOps

from matting_service.pictures.profiles import SRGB, profile_for
from tracking_util.arrays import Alpha, Array, Image
from tracking_util.errors import InputError
from tracking_util.media.hdr import HLG, PQ, ToneMapper
from tracking_util.media.video import open_container

MOST_PIXELS = 100_000_000
LONGEST_SIDE = 32_000
NAMES = "JPEG, PNG, HEIC, AVIF, WebP, GIF, BMP or TIFF"
ANIMATED = ("GIF", "PNG", "WEBP", "AVIF")  # a JPEG's further pictures are previews or depth
# Kinds of picture that we cannot read, and that not every system's list of types has.
OTHER_SUFFIXES = {
    ".arw",
    ".cr2",
    ".cr3",
    ".dng",
    ".exr",
    ".jxl",
    ".nef",
    ".orf",
    ".psd",
    ".raf",
    ".rw2",
}

pillow_heif.register_heif_opener(thumbnails=False)
_READ = ("JPEG", "PNG", "AVIF", "HEIF", "WEBP", "GIF", "BMP", "TIFF", "PPM")
SUFFIXES = {end: kind for end, kind in PIL.Image.registered_extensions().items() if kind in _READ}
FORMATS = [kind for kind in _READ if kind in SUFFIXES.values()]


@dataclass(frozen=True)
class Photo:
    image: Image
    opacity: Array | None = None  # bytes, if it came with transparency
    profile: bytes | None = None  # the ICC profile of its RGB values
    is_animation: bool = False  # then this is its first frame

    def visible(self) -> Image:
        """Over white, because what lies under transparent pixels is arbitrary."""
        return (
            self.image if self.opacity is None else over(self.image, self.opacity, (255, 255, 255))
        )


def over(image: Image, alpha: Array, colour: tuple[int, ...]) -> Image:
    """`image` on a plain background. `colour` has the same order of channels."""
    background = PIL.Image.new("RGB", alpha.shape[::-1], colour)
    background.paste(PIL.Image.fromarray(image), mask=PIL.Image.fromarray(alpha))
    return np.asarray(background)


def check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise InputError(
            f"{width}x{height} is over the limit of {MOST_PIXELS // 10**6} megapixels, "
            f"or of {LONGEST_SIDE} pixels on a side"
        )


def looks_like_picture(path: Path) -> bool:
    """By its name, or else by how it begins."""
    suffix, kind = path.suffix.lower(), mimetypes.guess_type(path.name)[0] or ""
    if suffix in SUFFIXES or suffix in OTHER_SUFFIXES or kind.startswith("image/"):
        return True
    try:
        with warnings.catch_warnings(action="ignore"), PIL.Image.open(path, formats=FORMATS):
            return True
    except PIL.Image.DecompressionBombError:
        return True
    except (OSError, ValueError):
        return False


def _decode(path: Path) -> PIL.Image.Image:
    """Upright."""
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            picture: PIL.Image.Image = PIL.Image.open(file, formats=FORMATS)
            check_size(*picture.size)
            is_animation = picture.format in ANIMATED and getattr(picture, "is_animated", False)
            picture.load()
            picture.info["is_animation"] = is_animation
            ImageOps.exif_transpose(picture, in_place=True)
        except PIL.Image.DecompressionBombError:
            raise InputError(
                f"{path}: over the limit of {MOST_PIXELS // 10**6} megapixels"
            ) from None
        except PIL.UnidentifiedImageError:
            raise InputError(f"{path}: not a {NAMES} picture") from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
            raise InputError(f"{path}: damaged ({error})") from None
    if picture.format == "AVIF":  # Pillow does not pass on what HEIF's reader does
        with suppress(av.FFmpegError, IndexError), open_container(path) as container:
            codec = container.streams.video[0].codec_context
            picture.info["nclx_profile"] = {
                "color_primaries": codec.color_primaries,
                "transfer_characteristics": codec.color_trc,
            }
    return picture


def _eight_bits(picture: PIL.Image.Image) -> PIL.Image.Image:
    """Pillow would clip these, not scale them. Nothing but 0 and 1 is a mask of labels."""
    if not (picture.mode.startswith("I") or picture.mode == "F"):
        return picture
    values = np.array(picture, np.float32)
    values *= 255 if picture.mode == "F" or values.max() <= 1 else 1 / 257
    return PIL.Image.fromarray(np.rint(values).clip(0, 255).astype(np.uint8))


def _opacity(picture: PIL.Image.Image) -> Array | None:
    if not picture.has_transparency_data:
        return None
    opacity = np.asarray(picture.convert("RGBA").getchannel("A"))
    return opacity if opacity.min() < 255 else None


def read_photo(path: Path) -> Photo:
    try:
        return photo_of(_decode(path))
    except ImageCms.PyCMSError:
        raise InputError(f"{path}: its colour profile is damaged") from None


def photo_of(picture: PIL.Image.Image) -> Photo:
    picture = _eight_bits(picture)
    is_animation, stated = bool(picture.info.get("is_animation")), picture.info.get("nclx_profile")
    profile, opacity = picture.info.get("icc_profile"), _opacity(picture)
    if profile and picture.mode == "CMYK":
        picture = (
            ImageCms.profileToProfile(picture, io.BytesIO(profile), SRGB, outputMode="RGB")
            or picture
        )
    rgb = np.asarray(picture.convert("RGB" if opacity is None and picture.mode != "P" else "RGBA"))
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    if stated and not profile:
        transfer, primaries = stated["transfer_characteristics"], stated["color_primaries"]
        if transfer in (HLG, PQ):
            bgr = ToneMapper(transfer, primaries, picture.size)(rgb[..., :3] * np.uint16(257))
        else:
            profile = profile_for(primaries)
    return Photo(
        bgr, opacity, profile if profile and profile[16:20] == b"RGB " else None, is_animation
    )


def as_mask(grey: Array) -> Alpha:
    """From bytes. A mask of only 0 and 1 is taken as labels, not as almost clear."""
    return grey / np.float32(1 if grey.max() == 1 else 255)


def read_mask(path: Path) -> Alpha:
    return mask_of(read_photo(path))


def mask_of(photo: Photo) -> Alpha:
    """Its transparency if it has any, so that a cut-out serves too; otherwise its brightness."""
    if photo.opacity is not None:
        return as_mask(photo.opacity)
    brightest = photo.image.max(2)
    painted = (photo.image.min(2) < brightest // 2).any() and len(
        np.unique(brightest[::3, ::3])
    ) < 9
    return (brightest > 0).astype(np.float32) if painted else as_mask(brightest)
