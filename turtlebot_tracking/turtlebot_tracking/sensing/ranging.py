"""Where on the floor the thing in a box is."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.boxes import Box
from tracking_util.pose import Pose
from turtlebot_tracking.sensing.camera import DepthView, Intrinsics

ABOVE_FLOOR = 0.05  # m
BODY_DEPTH = 0.6  # m from a walker's nearest point to the farthest that we see
OWN_DEPTH = 0.35  # m either way from a person's centre
JUST_BEHIND = 2.5  # m; what is farther is small in the image, and is left as background
SHOULDERS = 0.42  # m across somebody who stands or walks
IN_FRONT = 0.25  # m
SURFACE_TO_CENTRE = 0.04  # m
LEAST_SHARE = 0.06  # of a box, for a layer of depth to count as a thing
BODY_SHARE = 0.25  # of their box, that a person surely fills
SHORTEST = 1.0  # m; the bottom edge of a lower box need not be at anybody's feet
ROUGH = 0.6  # m: the largest error of a place that is judged from the box alone
FARTHEST_FIX = 12.0  # m, beyond which it is not judged at all
FEET_ERROR = 0.1  # m from a walker's nearest foot to their centre, and the spread of that
EDGE_ERROR = 0.015  # rad, of a box's bottom edge
STATURE, STATURE_SPREAD = 1.7, 0.12  # m
UNLIKELY = 0.05  # of the likeliest layer's chance
UNREAD = 0.4  # of a box without depth, from which the person may be in that part
AT_TOP = 0.02  # of the image, within which its top may have cut off the head
PARTLY = 0.3  # the chance that something hides a person's feet


class Fix(NamedTuple):
    place: Array  # in the odometry frame
    spread: float = 0.0  # m, for a place that is judged from the box and not measured by depth
    share: float = 1.0  # its weight: how much of a body it fills, and how well it fits the box
    per_stature: Array = np.zeros(2)  # how far it moves for each metre over the usual stature

    @property
    def exact(self) -> bool:
        return not self.spread

    def error(self, noise: float) -> float:
        return max(noise, self.spread)

    def for_stature(self, stature: float) -> "Fix":
        shift = self.per_stature * (stature - STATURE)
        return Fix(self.place + shift, self.spread, self.share)


@dataclass(frozen=True)
class Surroundings:
    """The depth image and pose that go with a colour image of `shape`."""

    view: DepthView
    pose: Pose
    intrinsics: Intrinsics
    shape: tuple[int, ...]

    @cached_property
    def _colour(self) -> DepthView:
        """For its geometry: the view from the colour camera's place."""
        return replace(self.view, camera=replace(self.view.camera, depth_left=0.0))

    def faces(self, place: Array, radius: float) -> bool:
        """Whether somebody there would be wholly in the picture, and not too near to know."""
        (left, _), _ = self.intrinsics.slopes(np.array([0.0, 1.0]), np.zeros(2), self.shape)
        distance, bearing = self.pose.polar(place)
        outermost = abs(bearing) + math.atan2(radius, distance)
        return outermost < math.atan(abs(left)) and distance > 2 * self.view.camera.depth_near

    def _points_in(self, box: Box) -> Array:
        sides, ends = self.intrinsics.slopes(
            np.array([box.x, box.right]), np.array([box.y, box.bottom]), self.shape
        )
        parallax = self.view.camera.depth_left / self.view.camera.depth_near
        widened = sides + np.sort([0, parallax])
        (left, right), (top, bottom) = self.view.intrinsics.pixels(
            widened, ends, self.view.depth.shape
        )
        spans = Box.between(left, top, right, bottom).slices(self.view.depth.shape)
        rows, columns = (slice(s.start, s.stop, 1 + (s.stop - s.start) // 40) for s in spans)
        points = self.view.points(rows, columns).reshape(-1, 3)
        if not parallax:
            return points
        seen_at = self._colour.sight(points)[0]
        return points[~((seen_at < sides[0]) | (seen_at > sides[1]))]

    def _ray(self, column: float, row: float) -> Array:
        return self.view.rays(*self.intrinsics.slopes(np.array(column), np.array(row), self.shape))

    def _foot(self, box: Box) -> Array | None:
        """Where the ray through the box's bottom edge meets the floor, in the base's frame."""
        ray = self._ray(box.centre[0], box.bottom)
        return (
            (self._colour.origin - ray * self.view.origin[2] / ray[2])[:2]
            if ray[2] < -0.02
            else None
        )

    def _is_whole(self, box: Box, foot: Array) -> bool:
        """Whether a person who stands at `foot` could fill the box from end to end."""
        _, ends = self.intrinsics.slopes(np.zeros(2), np.array([box.y, box.bottom]), self.shape)
        return bool(box.y < 0.05 * self.shape[0] or np.ptp(ends) * foot[0] > SHORTEST)

    def candidates(
        self, box: Box, expected: Array | None = None, *, standing: bool = True
    ) -> list[Fix]:
        """Where the thing in a box may be, the likeliest first. Each layer of depth is a candidate.

        Never a median over the box: between a person's legs that is the wall behind them. Somebody
        `standing` must fit the box's feet and head. A layer that reaches to just before `expected`,
        or else before the feet, is also offered without its front.
        """
        foot = self._foot(box)
        if standing and self._is_beside_depth(box):  # its depth would be of the wall behind
            judged = self._judged(box, foot, standing=True) if foot is not None else []
            return self._uncropped(box, judged)
        points = self._points_in(box)
        # Nothing in the box stands much beyond the floor that its bottom edge shows.
        farthest = math.inf if foot is None else 1.3 * math.hypot(*foot) + 0.5
        ranges = np.hypot(points[:, 0], points[:, 1])
        nearest = 0.0
        if standing and foot is not None and self._is_whole(box, foot):
            nearest = 0.55 * min(math.hypot(*foot), 6)
            expected = self.pose.to_world(foot) if expected is None else expected
        solid = (np.abs(points[:, 2]) > ABOVE_FLOOR) & (nearest < ranges) & (ranges < farthest)
        fewest = max(4, LEAST_SHARE * len(points))
        layers = _layers(points[solid], ranges[solid], fewest)
        if expected is not None:  # someone just in front would pass for part of the same body
            behind = solid & (ranges > self.pose.polar(expected)[0] - IN_FRONT)
            if behind.sum() < 0.7 * solid.sum():
                layers += _layers(points[behind], ranges[behind], fewest)
        unread = np.isnan(ranges).mean() if len(points) else 1.0
        fixes = [
            Fix(self.pose.to_world(centre), share=min(count / (BODY_SHARE * len(points)), 1.0))
            for centre, count in layers
        ]
        if foot is None:  # if legs are hidden, the nearest layer is likely what hides them
            most = max((count for _, count in layers), default=1)
            filled = [
                fix._replace(share=n / most) for fix, (_, n) in zip(fixes, layers, strict=True)
            ]
            return sorted(filled, key=lambda fix: -fix.share) if standing else fixes
        feet, far = math.hypot(*foot), 0.925 * self.view.camera.depth_far
        if unread > UNREAD and (judged := self._judged(box, foot, standing=standing)):
            if feet > far:
                # Somebody within reach would fill their box, so a lesser layer is of somebody else.
                return [fix for fix in fixes if fix.share == 1] + judged
            if self.pose.polar(judged[0].place)[0] > far - judged[0].spread:
                unexplained = 1 - max((fix.share for fix in fixes), default=0)
                fixes += [judged[0]._replace(share=unexplained)] * (unexplained > 0)
        return self._uncropped(box, self._weighed(fixes, box, feet, unread)) if standing else fixes

    def _uncropped(self, box: Box, fixes: list[Fix]) -> list[Fix]:
        """Of somebody who leaves the view only the inner side shows, so they would seem to stop."""
        sides, _ = self.intrinsics.slopes(np.array([box.x, box.right]), np.zeros(2), self.shape)
        outwards = int(sides[0] < self.view.field[0]) - int(sides[1] > self.view.field[1])

        def centred(fix: Fix) -> Fix:
            ahead, left = self.pose.to_local(fix.place) - self._colour.origin[:2]
            middle = -sides[int(outwards > 0)] * ahead + outwards * SHOULDERS / 2
            shift = outwards * max(outwards * (middle - left), 0.0)
            return fix._replace(
                place=fix.place + Pose(yaw=self.pose.yaw).to_world(np.array([0, shift]))
            )

        return list(map(centred, fixes)) if outwards else fixes

    def stature(self, box: Box, fix: Fix) -> float:
        """NaN unless depth has measured the range, and the image has room for a head there."""
        room = self._top(box._replace(y=0), fix)
        if box.y < AT_TOP * self.shape[0] or not fix.exact or room < STATURE:
            return math.nan
        return self._top(box, fix)

    def _top(self, box: Box, fix: Fix) -> float:
        """The height of the box's top edge, at that place."""
        reach = math.dist(self.pose.to_local(fix.place), self.view.origin[:2])
        return self.view.camera.height + self._rise(box) * reach

    def _rise(self, box: Box) -> float:
        """Of the ray through the box's top edge, for each metre along the floor."""
        ray = self._ray(box.centre[0], box.y)
        return float(ray[2] / math.hypot(*ray[:2]))

    def _is_beside_depth(self, box: Box) -> bool:
        """Colour has the wider view, and whoever the robot turns to comes in there."""
        right, _ = self.intrinsics.slopes(np.array(box.centre[0]), np.zeros(()), self.shape)
        return not self.view.field[0] < right < self.view.field[1]

    def _feet_spread(self, feet: float) -> float:
        return FEET_ERROR + EDGE_ERROR * feet**2 / self.view.camera.height

    def _judged(self, box: Box, foot: Array, *, standing: bool) -> list[Fix]:
        feet = math.hypot(*foot)
        place = self._by_head_and_feet(box, foot) if standing else foot
        if place is None or feet >= FARTHEST_FIX:
            return []
        place, eye = self.pose.to_world(np.array([place, self._colour.origin[:2]]))
        shows_head = standing and box.y >= AT_TOP * self.shape[0]
        per_stature = shows_head * (place - eye) / max(STATURE - self.view.camera.height, SHORTEST)
        return [Fix(place, min(self._feet_spread(feet), ROUGH), 1.0, per_stature)]

    def _by_head_and_feet(self, box: Box, foot: Array) -> Array | None:
        """From a low camera, far feet are almost on the horizon, and the head says much more."""
        origin, height = self._colour.origin[:2], self.view.camera.height
        rise, above = self._rise(box), STATURE - height
        if rise <= 0:
            return foot
        if box.y < AT_TOP * self.shape[0]:  # the head is higher still, so they are no farther
            farthest = (above + STATURE_SPREAD) / rise
            is_part = math.dist(foot, origin) > farthest + 2 * ROUGH  # an arm, say, with no feet
            return (
                None
                if is_part
                else origin + (foot - origin) * min(farthest / math.dist(foot, origin), 1)
            )
        # Each gives the inverse of the range, with an error that does not depend on the range.
        by_feet, by_head = 1 / math.dist(foot, origin), rise / above
        errors = EDGE_ERROR / height, math.hypot(EDGE_ERROR, STATURE_SPREAD * by_head) / above
        mean = float(np.average([by_feet, by_head], weights=np.power(errors, -2)))
        # A hidden head or foot makes them seem farther, and never nearer.
        inverse = max(mean, by_feet - 0.7 * errors[0])
        return origin + (foot - origin) * by_feet / inverse

    def _weighed(self, fixes: list[Fix], box: Box, feet: float, unread: float) -> list[Fix]:
        """What hides a person makes their box too short, but never too long."""
        spread = self._feet_spread(feet)
        is_cut = box.y < AT_TOP * self.shape[0]

        def chance(fix: Fix) -> float:
            behind = self.pose.polar(fix.place)[0] - feet
            by_feet = _bell(max(abs(behind) - FEET_ERROR, 0) / spread)
            taller = self._top(box, fix) - STATURE
            sigmas = taller / STATURE_SPREAD / (1.3 if taller > 0 else 2)
            by_head = 1.0 if is_cut and taller < 0 else _bell(sigmas)
            return (by_feet if behind > 0 else max(by_feet, PARTLY)) * max(by_head, PARTLY**2)

        chances = [chance(fix) for fix in fixes]
        best = max(chances, default=1.0)
        if best < UNLIKELY * PARTLY**2 and unread > UNREAD:  # too near or too dark for depth
            return []
        weighed = [
            fix._replace(share=fix.share * chance / best)
            for fix, chance in zip(fixes, chances, strict=True)
            if chance > UNLIKELY * best  # or a track that began on the wall behind would stay there
        ]
        return sorted(weighed, key=lambda fix: -fix.share)

    def others_in(self, box: Box, place: Array) -> Array:
        """A coarse mask of the box: where it shows something before or just behind `place`."""
        reach, view = self.pose.polar(place)[0], self.view
        sides, ends = self.intrinsics.slopes(
            np.array([box.x, box.right]), np.array([box.y, box.bottom]), self.shape
        )
        sides = sides + view.camera.depth_left / reach
        (left, right), (top, bottom) = view.intrinsics.pixels(sides, ends, view.depth.shape)
        spans = Box.between(left, top, right, bottom).slices(view.depth.shape)
        points = view.points(*(slice(s.start, s.stop, 1 + (s.stop - s.start) // 64) for s in spans))
        behind = np.hypot(points[..., 0], points[..., 1]) - reach
        return (
            (np.abs(behind) > OWN_DEPTH) & (behind < JUST_BEHIND) & (points[..., 2] > ABOVE_FLOOR)
        )

    def cover(self, box: Box, place: Array) -> float:
        """The share of the box taken by things that stand well in front of `place`."""
        points = self._points_in(box)
        nearer = np.hypot(points[:, 0], points[:, 1]) < self.pose.polar(place)[0] - 0.55
        return float((nearer & (points[:, 2] > ABOVE_FLOOR)).mean()) if len(points) else 0.0

    def box_at(self, place: Array, width: float, height: float) -> Box | None:
        """The whole box, not clipped, of something of that size in metres; None if behind us."""
        ends = np.column_stack([np.tile(self.pose.to_local(place), (2, 1)), [height, 0]])
        right, down, depth = self._colour.sight(ends)
        if depth.min() < 0.25:
            return None
        columns, (top, bottom) = self.intrinsics.pixels(right, down, self.shape)
        wide = width / depth[1] * self.intrinsics.fx * self.shape[1]
        return Box(float(columns[1] - wide / 2), float(top), float(wide), float(bottom - top))

    def thing_at(self, x: float, y: float) -> Box | None:
        """The box of what stands out in depth at a pixel; None for floor, walls or no depth."""
        step = max(1, self.view.depth.shape[1] // 160)
        points = self.view.points(slice(0, None, step), slice(0, None, step))
        slopes = self.intrinsics.slopes(np.array(x), np.array(y), self.shape)
        column, row = map(int, self.view.intrinsics.pixels(*slopes, points.shape))
        if not (0 <= row < len(points) and 0 <= column < points.shape[1]):
            return None
        apart = np.linalg.norm(points[..., :2] - points[row, column, :2], axis=-1)
        close = (apart < 0.8) & (points[..., 2] > ABOVE_FLOOR)
        parts = cv2.connectedComponents(close.astype(np.uint8))[1]
        thing = parts == parts[row, column]
        if not close[row, column] or apart[thing].max() > 0.7:
            return None
        columns, rows = self.intrinsics.pixels(*self._colour.sight(points[thing])[:2], self.shape)
        edges = columns.min(), rows.min(), columns.max(), rows.max()
        return Box.between(*map(float, edges)).clipped(self.shape)


def _bell(sigmas: float) -> float:
    return math.exp(-0.5 * min(abs(sigmas), 6) ** 2)


def _layers(points: Array, ranges: Array, fewest: float) -> list[tuple[Array, int]]:
    """The centres and sizes of up to three things one behind the other, nearest first."""
    order = np.argsort(ranges)
    points, ranges = points[order], ranges[order]
    within = np.searchsorted(ranges, ranges + BODY_DEPTH / 2) - np.arange(len(ranges))
    layers: list[tuple[Array, int]] = []
    start = 0
    while len(layers) < 3 and (dense := np.flatnonzero(within[start:] >= fewest)).size:
        start += int(dense[0])
        end = int(np.searchsorted(ranges, ranges[start + int(fewest) // 2] + BODY_DEPTH))
        # Feet swing to and fro with each step, and hips hardly do. Height is taken as an angle,
        # since more shows of whoever is farther.
        body, reach = points[start:end], ranges[start:end]
        heights = (body[:, 2] - body[:, 2].min() + 0.05) / reach
        weights = heights**3
        # The median keeps somebody just behind out of the mean.
        middle = reach[np.searchsorted(weights.cumsum(), weights.sum() / 2)]
        surface = np.average(body[:, :2], 0, weights * (np.abs(reach - middle) < BODY_DEPTH / 2))
        centre = surface * (1 + SURFACE_TO_CENTRE / max(math.hypot(*surface), 0.1))
        layers.append((centre, end - start))
        start = end
    return layers
