"""Where a bag's camera was on its robot."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from tracking_util.arrays import Array, Depth
from tracking_util.errors import InputError
from tracking_util.settings import SettingError, build, settings_of
from turtlebot_tracking.sensing.camera import CameraSettings, DepthView, Intrinsics, Tilt
from turtlebot_tracking.sensing.floor import HEIGHT_ERROR, fit_floor

T = TypeVar("T")
ON_FLOOR = 0.02  # m
CLEAR_FLOOR = 0.03  # of a depth image, for the floor to give the camera's height


def _shipped_profiles() -> dict[str, Path]:
    """In a checkout, or in a ROS install."""
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    packages = [Path(prefix, "share", "tracking_bringup") for prefix in prefixes]
    packages.append(Path(__file__).resolve().parents[3] / "bringup")
    return {
        p.stem: p for package in packages for p in sorted(package.glob("config/profiles/*.yaml"))
    }


def profile_parameters(name: str) -> dict[str, Any]:
    """Those that say where the camera is, by dotted name."""
    shipped = _shipped_profiles()
    if not (path := shipped.get(name, Path(name).expanduser())).is_file():
        others = f" nor one of {', '.join(shipped)}" if shipped else " nor an installed one's name"
        raise InputError(f"profile {name!r} is neither a file{others}")
    try:
        profile = yaml.safe_load(path.read_bytes()) or {}
        if unknown := set(profile) - {
            "description",
            "turtlebot2",
            "drivers",
            "topics",
            "parameters",
        }:
            raise ValueError(f"it has the key {unknown.pop()!r}")
        values = dict(profile.get("parameters", {}))
        for part in ("camera", "scan"):
            values |= {f"{part}.{key}": value for key, value in values.pop(part, {}).items()}
        camera_of(values)
    except SettingError as error:
        raise InputError(f"{path}: {error}") from None
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a profile: {' '.join(str(error).split())}") from None
    return values


def camera_of(values: dict[str, Any]) -> CameraSettings:
    return settings_in(CameraSettings, "camera", values)


def settings_in(kind: type[T], section: str, values: dict[str, Any]) -> T:
    own = {n.partition(".")[2]: v for n, v in values.items() if n.startswith(f"{section}.")}
    for name, value in own.items():
        with suppress(ValueError):  # YAML 1.1 takes 6e-1 for text, and ROS does not
            own[name] = float(value) if isinstance(value, str) else value
    return build(kind, own)


def origin_in(
    base: str, frame: str, transforms: Iterable[Any], *, ahead: float = 0
) -> Array | None:
    """Of `frame`, or a point on its x axis, in the frame above it whose name ends in `base`."""
    parents = {one.child_frame_id.lstrip("/"): one for one in transforms}
    origin, frame = np.array([ahead, 0.0, 0.0]), frame.lstrip("/")
    while not f"/{frame}".endswith(f"/{base}"):
        if (link := parents.pop(frame, None)) is None:
            return None
        place, turn = link.transform.translation, link.transform.rotation
        rotation = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w])
        origin = rotation.apply(origin) + np.array([place.x, place.y, place.z])
        frame = link.header.frame_id.lstrip("/")
    return origin


def height_above_floor(
    depth: Depth, intrinsics: Intrinsics | None, camera: CameraSettings
) -> float | None:
    """Of the lowest level surface that is clearly seen, since a table's top is level too."""
    intrinsics = intrinsics or Intrinsics.nominal(camera, depth.shape)
    least, most = dict(settings_of(CameraSettings))["height"].limits or (0, 0)
    sample = slice(0, None, max(1, len(depth) // 60))
    for guess in np.arange(most, least, -HEIGHT_ERROR).tolist():
        if fit := fit_floor(DepthView(depth, intrinsics, replace(camera, height=guess), Tilt())):
            view = DepthView(depth, intrinsics, replace(camera, height=fit.height), fit.tilt)
            heights = view.points(sample, sample)[..., 2]
            on, below = (np.abs(heights) < ON_FLOOR).mean(), (heights < -5 * ON_FLOOR).mean()
            if on > CLEAR_FLOOR and below < on / 10:
                return fit.height
    return None
