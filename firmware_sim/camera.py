"""A webcam that shows the world, with the arm in it. It needs numpy and OpenCV, to fill shapes."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, permutations
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from firmware_sim.table import Disk, Part, Pose, Table
from firmware_sim.wire import Wire

Array = NDArray[Any]
Colour = tuple[int, int, int]
"""Blue, green, red."""
Point = tuple[float, float, float]

FRAME_S = 1 / 30
LATE_S = 5.0
WIDTH, HEIGHT = 640, 480
ELEVATIONS_DEG = {"front": 25.0, "above": 72.0}

_BETWEEN_SCENES_S = 0.1
_FOCAL_PX = 700.0
_NEAREST_MM = 20.0
_DISKS: Sequence[Colour] = (
    (50, 50, 215),
    (40, 200, 235),
    (70, 165, 60),
    (200, 110, 40),
    (30, 130, 240),
    (160, 60, 140),
    (190, 190, 50),
    (170, 130, 235),
)
_DESK, _BOARD, _PEG = (150, 155, 158), (150, 185, 205), (95, 130, 165)
_TOOL, _LINK, _SKIN = (70, 68, 66), (225, 222, 220), (130, 155, 215)
_SUBPIXEL_BITS = 4
_AROUND = np.linspace(0, math.tau, 40, endpoint=False)
_CIRCLE = np.stack([np.cos(_AROUND), np.sin(_AROUND), 0 * _AROUND], axis=1)
_NOISE_ROWS = 251
_SEEN_FAULTS = ("view-blocked", "camera-knock", "lights-out")


class _Cylinder(NamedTuple):
    foot: Point
    top: Point
    radius_mm: float
    colour: Colour
    hole_mm: float = 0.0


class _Scene(NamedTuple):
    time_s: float
    groups: list[list[_Cylinder]]
    joints: Sequence[Point]


class Camera:
    """It stands across the toy from the arm, and looks at the middle of the pegs."""

    def __init__(self, wire: Wire, view: str = "front") -> None:
        self.wire, self._world = wire, wire.device.world
        table = self._world.table
        self._aim(table, math.radians(ELEVATIONS_DEG[view]))
        self._empty = self._empty_table(table)
        self.shows_arm = True
        self._frames = 0
        self._film: deque[_Scene] = deque()
        self._last: Array | None = None

    def marks(
        self, disks: int | None = None
    ) -> dict[str, tuple[tuple[float, float], tuple[float, float]]]:
        """Where a careful person would click: each peg's foot and tip, to the nearest pixel.

        On pads the tip is the top of a tower of `disks`.
        """
        table, marks = self._world.table, {}
        for peg in table.pegs:
            tip_z = peg.z + (table.peg_height_mm or sum(table.disk_thicknesses_mm[:disks]))
            ends = np.array([(peg.x, peg.y, peg.z), (*peg.axis_at(tip_z), tip_z)])
            foot, tip = self._project(ends).round().tolist()
            marks[peg.name] = (foot[0], foot[1]), (tip[0], tip[1])
        return marks

    def frame(self) -> Array | None:
        """What the camera would send now. None while it sends nothing."""
        room, now_s = self.wire.room, self.wire.now_s
        if room.suffers("camera-unplug", now_s) or room.suffers("camera-stall", now_s):
            return None
        if self._last is not None and room.suffers("camera-freeze", now_s):
            return self._last
        faults = frozenset(name for name in _SEEN_FAULTS if room.suffers(name, now_s))
        self._frames += 1
        row = self._frames * 37 % _NOISE_ROWS
        self._last = self.drawn(*self._scene_on_its_way(now_s)[1:], faults, row)
        return self._last

    def drawn(
        self,
        groups: Sequence[Sequence[_Cylinder]],
        joints: Sequence[Point],
        faults: frozenset[str],
        noise_row: int,
    ) -> Array:
        picture = self._empty.copy()
        self._draw_links(picture, joints, in_front=False)
        for group in sorted(groups, key=self._distance_mm, reverse=True):
            for cylinder in group:
                self._draw(picture, cylinder)
        self._draw_links(picture, joints, in_front=True)
        if "view-blocked" in faults:
            _draw_hand(picture)
        if "camera-knock" in faults:
            picture = np.roll(picture, (70, 110), axis=(0, 1))
        if "lights-out" in faults:
            picture //= 16
        noise = _noise()[noise_row : noise_row + HEIGHT]
        return cv2.add(cv2.GaussianBlur(picture, (3, 3), 0.6), noise)

    # A late camera. It follows the world as an `Observer`, since the world keeps no history.

    def _scene_on_its_way(self, now_s: float) -> _Scene:
        observers, film = self._world.observers, self._film
        if self not in observers:
            observers[:] = [*(one for one in observers if not isinstance(one, Camera)), self]
        self._record(now_s)
        return film[0] if film else self._scene(now_s)

    def _record(self, time_s: float) -> None:
        film = self._film
        if not self.wire.room.suffers("camera-late", time_s):
            return film.clear()
        if len(film) > 1 and time_s - film[-2].time_s < _BETWEEN_SCENES_S:
            film.pop()
        film.append(self._scene(time_s))
        while len(film) > 1 and film[1].time_s <= time_s - LATE_S:
            film.popleft()
        return None

    def _scene(self, time_s: float) -> _Scene:
        """A gantry shows only its carriage."""
        pose = self._world.pose
        carriage = [(pose.x, pose.y, pose.z + 70), (pose.x, pose.y, pose.z + 110)]
        return _Scene(time_s, list(self._groups()), self.wire.device.joints() or carriage)

    def moved(self, pose: Pose) -> None:
        self._record(pose.time_s)

    def picked(self, time_s: float, disk: Disk, peg: str) -> None:
        self._record(time_s)

    def placed(self, time_s: float, disk: Disk, peg: str | None) -> None:
        self._record(time_s)

    # The lens.

    def _aim(self, table: Table, elevation_rad: float) -> None:
        feet = np.array([(peg.x, peg.y, peg.z) for peg in table.pegs])
        middle = feet.mean(axis=0)
        joints = self.wire.device.joints()
        to_arm = np.array(joints[0][:2]) - middle[:2] if joints else (0.01, 1.0)
        # It faces two pegs that are as far apart as any, so that none of a ring hides another.
        normals = [(a[1] - b[1], b[0] - a[0]) for a, b in permutations(feet, 2)]
        least_mm = 0.98 * max(math.hypot(*normal) for normal in normals)
        ahead = max(
            (np.divide(one, mm) for one in normals if (mm := math.hypot(*one)) >= least_mm),
            key=lambda way: float(way @ to_arm),
        )
        height_mm = max(table.peg_height_mm, sum(table.disk_thicknesses_mm))
        half_mm = np.linalg.norm(feet - middle, axis=1).max() + 1.6 * table.base_radius_mm
        away_mm = max(half_mm / (0.42 * WIDTH), height_mm / (0.5 * HEIGHT)) * _FOCAL_PX
        forward = np.array([*ahead * math.cos(elevation_rad), -math.sin(elevation_rad)])
        right = np.array([ahead[1], -ahead[0], 0.0])
        self._axes = np.array([right, np.cross(forward, right), forward])
        self._away_mm = away_mm
        self._eye = middle + np.array([0, 0, height_mm / 2]) - away_mm * forward

    def _project(self, points: Array) -> Array:
        seen = (points - self._eye) @ self._axes.T
        depths_mm = np.maximum(seen[:, 2:], _NEAREST_MM)
        return np.asarray(_FOCAL_PX * seen[:, :2] / depths_mm + (WIDTH / 2, HEIGHT / 2))

    # What there is to see.

    def _groups(self) -> Iterator[list[_Cylinder]]:
        """Things that stand apart, each from the bottom up."""
        world, table, pose = self._world, self._world.table, self._world.pose
        held, tool = world.held, world.tool
        carried: list[_Cylinder] = []
        if held:
            carried = self._disk(held, (*pose.place_of(held.x, held.y), pose.z + held.z))
        gap_mm = 2 * held.radius_mm if held else 0.0 if world.tool_on else tool.opening_mm
        parts = [
            _Cylinder(
                (*pose.place_of(part.x, part.y), pose.z + part.bottom_mm),
                (*pose.place_of(part.x, part.y), pose.z + min(part.top_mm, part.bottom_mm + 70)),
                part.radius_mm,
                _TOOL,
            )
            for box in tool.parts(gap_mm)
            for part in _as_cylinders(box)
            if self.shows_arm
        ]
        for peg in table.pegs:
            group = [
                one
                for disk in world.stacks[peg.name]
                for one in self._disk(disk, (disk.x, disk.y, disk.z))
            ]
            tip_z, rod_mm = peg.z + table.peg_height_mm, table.peg_diameter_mm / 2
            on_top = []
            if math.hypot(pose.x - peg.x, pose.y - peg.y) < table.base_radius_mm:
                on_top, parts, carried = [*carried, *parts], [], []
                if tool.fork:
                    # The fork is between the plates, and each of them hides what is under it.
                    group, on_top = sorted(group + on_top, key=self._order_about_a_fork), []
            low_z = group[-1].top[2] if group else peg.z
            for high_z in sorted(
                {min(one.top[2], tip_z) for one in on_top if one.hole_mm and rod_mm}
            ):
                ends = (*peg.axis_at(low_z), low_z), (*peg.axis_at(high_z), high_z)
                group += [_Cylinder(*ends, rod_mm, _PEG), on_top.pop(0)]
                low_z = high_z
            if low_z < tip_z:
                ends = (*peg.axis_at(low_z), low_z), (*peg.axis_at(tip_z), tip_z)
                on_top.append(_Cylinder(*ends, rod_mm, _PEG))
            on_top.sort(key=lambda one: (one.colour in (_TOOL, _PEG), -self._distance_mm([one])))
            if group or on_top:
                yield group + on_top
        if parts:
            parts.sort(key=lambda one: (one.foot[2], -self._distance_mm([one])))
            yield (
                sorted(carried + parts, key=self._order_about_a_fork)
                if tool.fork
                else carried + parts
            )
        for disk in list(world.loose):
            yield self._disk(disk, (*self._rolled_clear(disk), disk.z))

    def _rolled_clear(self, disk: Disk) -> tuple[float, float]:
        """The world lets a stray disk fall through a peg or a stack. A real one lands beside it."""
        table = self._world.table
        peg = min(table.pegs, key=lambda peg: math.hypot(disk.x - peg.x, disk.y - peg.y))
        radii_mm = [one.radius_mm for one in self._world.stacks[peg.name]]
        room_mm = disk.radius_mm + max([table.peg_diameter_mm / 2, *radii_mm])
        dx, dy = disk.x - peg.x, disk.y - peg.y
        stretch = max(room_mm / (math.hypot(dx, dy) + 1e-9), 1.0)
        return peg.x + dx * stretch, peg.y + dy * stretch

    def _disk(self, disk: Disk, foot: Point) -> list[_Cylinder]:
        """From the bottom up. A socket shows as a dark spot, as a hole does."""
        table, (x, y, z) = self._world.table, foot
        colour = _DISKS[(disk.number - 1) % len(_DISKS)]
        hole_mm = table.hole_diameter_mm / 2 or table.cone_catch_mm
        return [
            _Cylinder(
                (x, y, z + one.z - disk.z),
                (x, y, z + one.top - disk.z),
                one.radius_mm,
                colour,
                hole_mm,
            )
            for one in reversed(table.pieces(disk))
        ]

    def _order_about_a_fork(self, one: _Cylinder) -> tuple[float, float]:
        return round(
            one.foot[2] + (one.colour != _TOOL) * (one.top[2] - one.foot[2]), 1
        ), -self._distance_mm([one])

    def _distance_mm(self, group: Sequence[_Cylinder]) -> float:
        """Over the table. What is lifted over a stack counts as nearer, since it hides that."""
        x, y, z = group[0].foot
        return math.hypot(x - self._eye[0], y - self._eye[1]) - 0.5 * z

    # Drawing.

    def _empty_table(self, table: Table) -> Array:
        mottle = np.random.default_rng(1).normal(0, 7, (24, 32, 1)).astype(np.float32)
        shade = cv2.resize(mottle, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)[..., None]
        picture: Array = (shade + _DESK).astype(np.uint8)
        radius_mm, z = 1.3 * table.base_radius_mm, min(peg.z for peg in table.pegs)
        rims = [_CIRCLE * radius_mm + (peg.x, peg.y, z) for peg in table.pegs]
        top = np.concatenate(rims)
        self._fill(picture, np.concatenate([top, top - (0, 0, 8)]), _BOARD, 0.7)
        self._fill(picture, top, _BOARD)
        return picture

    def _draw(self, picture: Array, cylinder: _Cylinder) -> None:
        foot, top, radius_mm, colour, hole_mm = cylinder
        if ((np.array([foot, top]) - self._eye) @ self._axes[2]).max() < _NEAREST_MM:
            return
        rim = _CIRCLE * radius_mm
        self._fill(picture, np.concatenate([rim + foot, rim + top]), colour, 0.72)
        if self._eye[2] > top[2]:
            self._fill(picture, rim + top, colour)
            if hole_mm:
                self._fill(picture, _CIRCLE * hole_mm + top, colour, 0.35)

    def _draw_links(self, picture: Array, joints: Sequence[Point], in_front: bool) -> None:
        """A link hides the toy if it is the nearer of the two."""
        for start, end in pairwise(joints):
            ends = np.array([start, end], float)
            depth_mm = max(float((ends.mean(axis=0) - self._eye) @ self._axes[2]), _NEAREST_MM)
            if (depth_mm < self._away_mm) == in_front and self.shows_arm:
                one, other = self._project(ends).astype(int).tolist()
                width_px = min(max(round(20 * _FOCAL_PX / depth_mm), 1), 200)
                cv2.line(picture, one, other, _LINK, width_px, cv2.LINE_AA)

    def _fill(self, picture: Array, points: Array, colour: Colour, light: float = 1.0) -> None:
        pixels = np.clip(self._project(points), -4000, 4000) * 2**_SUBPIXEL_BITS
        outline = cv2.convexHull(pixels.round().astype(np.int32))
        lit = [channel * light for channel in colour]
        cv2.fillConvexPoly(picture, outline, lit, cv2.LINE_AA, _SUBPIXEL_BITS)


def _as_cylinders(part: Part) -> list[Part]:
    """A box is drawn as a row of cylinders along its longer side."""
    x, y, _, bottom_mm, top_mm, half_x, half_y = part
    if not (radius_mm := min(half_x, half_y)):
        return [part]
    return [
        Part(
            x + share * (half_x - radius_mm),
            y + share * (half_y - radius_mm),
            radius_mm,
            bottom_mm,
            top_mm,
        )
        for share in np.linspace(-1, 1, 9).tolist()
    ]


def _draw_hand(picture: Array) -> None:
    x, y = WIDTH // 2, HEIGHT // 2 + 50
    cv2.line(picture, (x, y), (x + 150, HEIGHT + 60), _SKIN, 110, cv2.LINE_AA)
    cv2.ellipse(picture, (x, y), (85, 70), 0, 0, 360, _SKIN, cv2.FILLED, cv2.LINE_AA)
    for finger in range(4):
        tip = x - 160 + 55 * finger, y - 75 - 15 * finger
        cv2.line(picture, (x - 50 + 30 * finger, y), tip, _SKIN, 30, cv2.LINE_AA)


@cache
def _noise() -> Array:
    """Made once, and shifted for each frame."""
    return np.random.default_rng(0).integers(0, 6, (HEIGHT + _NOISE_ROWS, WIDTH, 3), np.uint8)
