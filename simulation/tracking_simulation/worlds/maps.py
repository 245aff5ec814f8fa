"""A map of Nav2's map server, as the outline of the floor on which one can walk."""

import math
from pathlib import Path, PureWindowsPath
from typing import Any

import cv2
import numpy as np
import shapely
from shapely import affinity

from tracking_bringup.documents import read_yaml
from tracking_simulation.worlds.furniture import WALL_HEIGHT, Block
from tracking_simulation.worlds.schema import MAP
from tracking_util.arrays import Array
from tracking_util.errors import InputError

Rings = list[list[list[float]]]  # the floor's outline, and then that of each hole in it
MOST_CELLS = 64_000_000
# savers write unknown space as just above this, whatever `free_thresh` says
UNKNOWN_OCCUPANCY = 0.196
SPECK = 0.0015  # m²; less is noise, and more may be a chair's leg
BETWEEN_BEAMS = 0.15  # m of unknown space that are taken as floor
STRAY_BEAM = 0.25  # m; narrower free space was seen through glass or a gap
RAGGED = 0.04  # m by which an outline is straightened
THICKNESS = 0.04  # m
FURNITURE, FURNITURE_HEIGHT = 2.5, 0.75  # m across, below which an island is no wall; its height


def is_map(path: Path) -> bool:
    return "image" in read_yaml(path, {"type": "object"})


def _image_path(path: Path, name: str) -> Path:
    """A map that was copied from another machine often keeps its old folder."""
    places = dict.fromkeys([path.parent / name, path.parent / PureWindowsPath(name).name])
    if found := next((place for place in places if place.is_file()), None):
        return found
    raise InputError(f"{path}: image: there is no {' and no '.join(map(str, places))}")


def _occupancy(path: Path, document: dict[str, Any]) -> Array:
    """From 0 to 1, or NaN, with rows that go up."""
    source = _image_path(path, document["image"])
    pixels = cv2.imread(str(source), cv2.IMREAD_UNCHANGED)
    if pixels is None or pixels.dtype.kind != "u":
        raise InputError(f"{source} is not a PGM, PNG or BMP picture, or is damaged")
    if pixels.shape[0] * pixels.shape[1] > MOST_CELLS:
        raise InputError(f"{source} has more than the limit of {MOST_CELLS:,} cells")
    channels = np.atleast_3d(pixels[::-1]) / np.float32(np.iinfo(pixels.dtype).max)
    shade = channels[..., :3].mean(2)
    if document.get("mode", "").lower() == "raw":
        occupancy = np.where(shade < 100.5 / 255, shade * 2.55, np.nan)
    else:
        occupancy = shade if document.get("negate") else 1 - shade
    return np.where((channels[..., 3:] < 1).any(2), np.nan, occupancy)


def _floor(occupancy: Array, document: dict[str, Any]) -> Array:
    """A mask of the largest stretch of floor, without what a laser's map gets wrong."""
    cell = document["resolution"]

    def disc(diameter: float) -> Array:
        return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(diameter / cell) | 1,) * 2)

    def sizes(mask: Array, connectivity: int) -> Array:
        _, parts, statistics, _ = cv2.connectedComponentsWithStats(mask, connectivity=connectivity)
        return statistics[:, cv2.CC_STAT_AREA][parts] * mask

    occupied = (occupancy > document.get("occupied_thresh", 0.65)).view(np.uint8)
    free = (
        occupancy < min(document.get("free_thresh", UNKNOWN_OCCUPANCY), UNKNOWN_OCCUPANCY)
    ).view(np.uint8)
    solid = sizes(occupied, 8) * cell**2 > SPECK
    free = cv2.morphologyEx(free, cv2.MORPH_CLOSE, disc(BETWEEN_BEAMS)) * ~solid
    areas = sizes(cv2.morphologyEx(free, cv2.MORPH_OPEN, disc(STRAY_BEAM)), 4)
    return (areas == max(areas.max(), 1)).view(np.uint8)


def read_map(path: Path) -> Rings:
    """In the map's own frame."""
    document = read_yaml(path, MAP)
    contours, _ = cv2.findContours(
        _floor(_occupancy(path, document), document), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    cell, (x, y, yaw) = document["resolution"], document["origin"]
    rings = sorted((c[:, 0] for c in contours if len(c) > 2), key=cv2.contourArea, reverse=True)
    if not rings:
        raise InputError(f"{path} has no free floor; check its negate, free_thresh and resolution")
    outline, *holes = ((ring + 0.5) * cell for ring in rings)
    # A contour goes through the middle of the floor's last cells.
    floor = shapely.Polygon(outline, holes).buffer(0.49 * cell, join_style="mitre")
    floor = affinity.rotate(floor.simplify(max(RAGGED, cell)), yaw, (0, 0), use_radians=True)
    floor = max(shapely.get_parts(affinity.translate(floor, x, y)), key=shapely.area)
    return [shapely.get_coordinates(ring).round(3).tolist() for ring in shapely.get_rings(floor)]


def floor_of(rings: Rings) -> shapely.Geometry:
    return shapely.Polygon(rings[0], rings[1:]).buffer(0)


def walls_of(rings: Rings, room: Block) -> list[Block]:
    """Those in the room. Each stands just outside the floor, so that doors keep their width."""
    floor = floor_of(rings).intersection(shapely.Polygon(room.outline()))
    walls = []
    for ring in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(floor))):
        corners = shapely.get_coordinates(ring)
        is_furniture = not ring.is_ccw and np.ptp(corners, axis=0).max() < FURNITURE
        height = FURNITURE_HEIGHT if is_furniture else WALL_HEIGHT
        for start, step in zip(corners, np.diff(corners, axis=0), strict=False):
            yaw, length = math.atan2(step[1], step[0]), math.hypot(*step)
            x, y = start + step / 2 + THICKNESS / 2 * np.array([math.sin(yaw), -math.cos(yaw)])
            walls.append(Block("wall", x, y, yaw, length + 0.002, THICKNESS, 0, height))
    return walls
