"""What depth images have shown of the floor round the robot, remembered in the odometry frame."""

import math

import cv2
import numpy as np

from tracking_models.arrays import Array
from turtlebot_tracking.ranging.camera import DepthView
from turtlebot_tracking.ranging.pose import Pose
from turtlebot_tracking.safety.free_space import (
    BLOCKED,
    CLEAR,
    GLIMPSED,
    MOVING,
    UNKNOWN,
    FreeSpace,
)

RESOLUTION = 0.04  # m
CELLS = 200
REACH = 3.0  # m; farther, depth is too coarse to tell floor from a low obstacle
LOWEST, HIGHEST = 0.04, 0.5  # m: what the robot can neither roll over nor pass under
DEEPEST = 0.07  # m below the floor; more is a drop
CLEAR_FOR = 10.0  # s for which floor that was seen clear is trusted
SETTLED_AFTER = 2.5  # s in one place, after which a low thing is not taken for a foot
VOID_AFTER = 3  # looks without a reading, within VOID_REACH, that close floor never seen clear
VOID_REACH = 1.5  # m
FLEETING = 1.0  # s
STRIDE = 0.5  # m from a knee to the farthest toe
FAR = 1e3  # m; stands for no reading
CELL = np.dtype(
    [
        ("cleared", "f8"),  # when floor was last seen here
        ("first_hit", "f8"),
        ("last_hit", "f8"),
        ("obstacle", "?"),
        ("tall", "?"),  # it reaches the camera's height, so its absence shows at any range
        ("alone", "?"),  # it was seen with nothing tall beside it, so it is no foot
        ("passing", "?"),  # it came onto clear floor for a moment, beside legs that then moved
        ("arrived", "?"),  # it came onto open floor that was clear
        ("drop", "?"),
        ("unread", "u1"),
    ]
)
BLANK = np.zeros((), CELL)
BLANK["cleared"] = -math.inf


def _grown(mask: Array, metres: float) -> Array:
    return cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 3) * RESOLUTION <= metres


def _thinned(view: DepthView) -> DepthView:
    """About 160 readings wide, with small holes filled from the nearest reading beside them."""
    step = max(1, view.depth.shape[1] // 160)
    size = (view.depth.shape[1] // step, view.depth.shape[0] // step)
    depth = cv2.resize(view.depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
    holes = np.isnan(depth)
    # Along a row the floor's depth hardly changes, so filling sideways invents no obstacle.
    beside = cv2.erode(np.where(holes, np.float32(np.inf), depth), np.ones((1, 5), np.uint8))
    filled = np.where(holes & (beside < FAR), beside, depth)
    return DepthView(filled, view.lens, view.camera, view.tilt)


def _readings(
    view: DepthView, depth: Array, places: Array, height: float | Array
) -> tuple[Array, Array, Array]:
    """For points above `places`: whether they are in view, the depth read there, and their own."""
    right, down, own = view.sight(np.column_stack([places, np.full(len(places), height)]))
    in_view = view.covers(right, down) & (own > 0.1)
    columns, rows = view.lens.pixels(right * in_view, down * in_view, depth.shape)
    return in_view, depth[rows.astype(int), columns.astype(int)], own


class Ground:
    def __init__(self, radius: float) -> None:
        self._radius = radius
        self._cells = np.full((CELLS, CELLS), BLANK)
        self._first = np.array([-CELLS // 2] * 2)  # column and row of cell (0, 0), from the origin
        self.blinded = False

    def free_space(self, now: float) -> FreeSpace:
        cells = self._cells
        seen = (now - cells["cleared"] < CLEAR_FOR).astype(np.uint8)
        # A walker's legs leave slivers unseen, too narrow for the robot to fall into.
        clear = cv2.morphologyEx(seen, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)) > 0
        edge = _grown(cells["drop"] | (cells["unread"] >= VOID_AFTER), 0.12)
        brief = cells["last_hit"] - cells["first_hit"] < SETTLED_AFTER
        glimpsed = (
            cells["obstacle"] & brief & ~cells["alone"] & _grown(brief & cells["tall"], STRIDE)
        )
        moving = (cells["arrived"] | cells["passing"]) & (now - cells["first_hit"] < FLEETING)
        kinds = [edge, moving, glimpsed, cells["obstacle"], clear]
        values = np.select(kinds, [BLOCKED, MOVING, GLIMPSED, BLOCKED, CLEAR], UNKNOWN)
        return FreeSpace(values.astype(np.int8), self._first * RESOLUTION, RESOLUTION)

    def update(self, time: float, view: DepthView, pose: Pose) -> None:
        self._centre_on(pose)
        view = _thinned(view)
        self.blinded = self._is_blinded(view)
        # Only the cells that can be in view, or close to the robot.
        fan = [(-0.6, -0.9), (-0.6, 0.9), (REACH, 0.75 * REACH), (REACH, -0.75 * REACH)]
        outline = self._indices(pose.to_world(np.array(fan)))
        (left, top), (right, bottom) = outline.min(0).clip(0), outline.max(0).clip(0, CELLS)
        cells = self._cells[top:bottom, left:right]
        indices = np.mgrid[top:bottom, left:right][::-1].reshape(2, -1).T
        places = pose.to_local((indices + self._first + 0.5) * RESOLUTION)
        hit, tall = (mask[top:bottom, left:right] for mask in self._hits(view, pose))
        self._forget_legs(cells, view, places, hit)
        was_clear = time - cells["cleared"] < CLEAR_FOR
        self._look_at_floor(cells, view, places, time, hit)
        new, old = hit & ~cells["obstacle"], cells["obstacle"] & ~cells["arrived"]
        cells["first_hit"][new] = time
        cells["arrived"] |= new & was_clear & ~_grown(old, 0.15)
        cells["last_hit"][hit] = time
        cells["obstacle"] |= hit
        cells["tall"] = cells["obstacle"] & (cells["tall"] | tall)
        cells["alone"] |= hit & ~_grown(cells["tall"], STRIDE)
        self._forget_walkers(cells, time)

    def _indices(self, places: Array) -> Array:
        return np.floor(places / RESOLUTION).astype(int) - self._first

    def _centre_on(self, pose: Pose) -> None:
        shift = self._indices(pose.place) - CELLS // 2
        if np.abs(shift).max() > 15:
            old, self._cells = self._cells, np.full((CELLS, CELLS), BLANK)
            moves = shift[::-1].clip(-CELLS, CELLS)
            source = tuple(slice(max(n, 0), CELLS + min(n, 0)) for n in moves)
            self._cells[tuple(slice(max(-n, 0), CELLS - max(n, 0)) for n in moves)] = old[source]
            self._first += shift

    def _hits(self, view: DepthView, pose: Pose) -> Array:
        """Two grids: where something is in the way, and where it is at the camera's height."""
        points = view.points(slice(None), slice(None)).reshape(-1, 3)
        reach = points[:, 0]
        in_the_way = (points[:, 2] > LOWEST + 0.006 * reach) & (points[:, 2] < HIGHEST)
        points = points[in_the_way & (reach < REACH)]
        indices = self._indices(pose.to_world(points[:, :2]))
        inside = ((indices >= 0) & (indices < CELLS)).all(1)
        flat, heights = indices[inside] @ (1, CELLS), points[inside, 2]
        level = np.abs(heights - view.camera.height) < 0.015
        counts = [np.bincount(chosen, minlength=CELLS**2) for chosen in (flat, flat[level])]
        return np.stack([counts[0] > 1, counts[1] > 0]).reshape(2, CELLS, CELLS)

    def _look_at_floor(
        self, cells: Array, view: DepthView, places: Array, time: float, hit: Array
    ) -> None:
        in_view, read, own = (
            a.reshape(cells.shape) for a in _readings(view, view.depth, places, 0)
        )
        ranges = np.hypot(*places.T).reshape(cells.shape)
        looked = in_view & (ranges < REACH)
        # A reading that ends short of the floor, or beyond it, is that far above or below it.
        height = view.camera.height * (1 - read / np.maximum(own, 0.1))
        seen = looked & ~hit & (np.abs(height) < 0.012 + 0.005 * own)
        # Rays graze the floor, so a low thing hides only a little of the floor behind it.
        cells["obstacle"] &= ~(seen & ((ranges < 1.2) | (height < 0.004)))
        floor = seen | ((ranges < self._radius) & ~cells["obstacle"])
        cells["cleared"][floor] = time
        cells["drop"] = (cells["drop"] | looked & (height < -DEEPEST - 0.01 * own)) & ~floor
        unread = looked & np.isnan(read) & (ranges < VOID_REACH) & (time - cells["cleared"] > 2)
        cells["unread"] = np.minimum(cells["unread"] + unread, VOID_AFTER) * ~floor

    @staticmethod
    def _forget_legs(cells: Array, view: DepthView, places: Array, hit: Array) -> None:
        """Rays that pass through show that legs have gone, even where the floor is too near to see.

        In a large room a level ray reads nothing, so one that meets the floor beyond decides.
        """
        suspects, level = np.flatnonzero(cells["tall"] & ~hit), view.camera.height
        places = places[suspects]
        cell_wide = np.ones((3, 15), np.uint8)  # so that no ray slips past a thin leg
        nearest = cv2.erode(np.nan_to_num(view.depth, nan=FAR), cell_wide)
        in_view, read, own = _readings(view, nearest, places, level)
        surely = cv2.erode(np.nan_to_num(view.depth), cell_wide)
        low_in_view, low_read, _ = _readings(view, surely, places, level * (1 - own / 2.5).clip(0))
        # Nearer than the Kinect reads, no reading may be the thing itself.
        readable = (own > 0.55) | cells["arrived"].flat[suspects]
        passes_low = low_in_view & (low_read > own + 0.2)
        passes = (read > own + 0.2) & np.where(
            read < FAR, passes_low | (own > 0.55), passes_low & readable
        )
        gone = np.zeros(cells.shape, bool)
        gone.flat[suspects[in_view & passes]] = True
        fleeting = cells["last_hit"] - cells["first_hit"] < FLEETING
        cells["passing"] |= fleeting & np.isfinite(cells["cleared"]) & _grown(gone, STRIDE - 0.1)
        cells["passing"] &= fleeting & cells["obstacle"]
        cells["obstacle"] &= ~gone

    @staticmethod
    def _forget_walkers(cells: Array, time: float) -> None:
        """Of a walker, what cannot be looked at again: feet, and the last place in view.

        A low thing that was only ever seen beside something tall left with it.
        """
        left = cells["passing"] & (time - cells["last_hit"] > FLEETING)
        unconfirmed = left & (cells["cleared"] <= cells["last_hit"])
        cells["cleared"][unconfirmed] = time - 2 * CLEAR_FOR  # so that it is entered at a creep
        cells["obstacle"] &= ~left
        orphaned = ~cells["alone"] & ~_grown(cells["tall"], STRIDE - 0.1)
        cells["obstacle"] &= ~(orphaned & (time - cells["last_hit"] > 0.25))
        for flag in ("alone", "arrived", "passing", "tall"):
            cells[flag] &= cells["obstacle"]

    def _is_blinded(self, view: DepthView) -> bool:
        """Something nearer than a Kinect can measure shows only as a wide column with no depth."""
        heights = np.linspace(0.4, 0.9, 8) * view.camera.height
        ahead = np.column_stack([np.full(40, 0.45), np.linspace(-1, 1, 40) * self._radius])
        columns = [_readings(view, view.depth, ahead, height) for height in heights]
        blind = np.all([~in_view | np.isnan(read) for in_view, read, _ in columns], 0)
        blind &= np.any([in_view for in_view, _, _ in columns], 0)
        return bool(np.convolve(blind, np.ones(4), "valid").max() == 4)
