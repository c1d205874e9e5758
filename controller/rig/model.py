"""The rig file, version 1, as typed values.

An attribute carries its unit as a suffix, and its key in the file is the name without it:
`speed_mm_s` is written `speed`. Coordinates (`x`, `y`, `z`) are millimetres.
"""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    SerializeAsAny,
    ValidationInfo,
    field_serializer,
    field_validator,
    model_validator,
)

from controller.errors import InputError, shown
from controller.rig.exhibit_texts import refuse_unknown
from controller.rig.hours import Written, checked_country, read_hours
from controller.rig.secrets import secret, split_login

MAX_PEGS = 16
MAX_DISKS = 64

# Longer suffixes first: `_mm_s` also ends in `_s`.
_UNIT_OF_SUFFIX = {
    "_mm_s2": "mm/s^2",
    "_mm_s": "mm/s",
    "_deg_s": "deg/s",
    "_percent": "%",
    "_deg": "deg",
    "_mm": "mm",
    "_us": "us",
    "_s": "s",
}


def key_and_unit(attribute: str) -> tuple[str, str | None]:
    """The key under which an attribute stands in the file, and its unit."""
    if attribute in ("x", "y", "z"):
        return attribute, "mm"
    for suffix, unit in _UNIT_OF_SUFFIX.items():
        if attribute.endswith(suffix):
            return attribute.removesuffix(suffix), unit
    return attribute, None


Coordinate = Annotated[float, Field(ge=-10_000, le=10_000)]
Length = Annotated[float, Field(gt=0, le=10_000)]
Gap = Annotated[float, Field(ge=0, le=10_000)]
Speed = Annotated[float, Field(ge=0.1, le=5_000)]
Pause = Annotated[float, Field(ge=0, le=60)]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        alias_generator=lambda attribute: key_and_unit(attribute)[0],
        serialize_by_alias=True,
        defer_build=True,
    )


class Point(Section):
    x: Coordinate
    y: Coordinate
    z: Coordinate


class Offset(Section):
    x: Coordinate = 0.0
    y: Coordinate = 0.0


class Peg(Point):
    top: Point | None = Field(
        None, description="A second, higher point on the peg's axis, for a lift that leans."
    )
    taught: bool | None = Field(
        None, description="False for a place that was made up or worked out. True if you typed it."
    )

    @model_validator(mode="after")
    def _top_is_above(self) -> Self:
        if self.top is not None and self.top.z < self.z + 5:
            raise ValueError("top must be at least 5 mm above z: teach it again, or remove it")
        return self

    @property
    def lean(self) -> tuple[float, float]:
        """Millimetres of x and y for each millimetre of height."""
        if self.top is None:
            return 0.0, 0.0
        rise_mm = self.top.z - self.z
        return (self.top.x - self.x) / rise_mm, (self.top.y - self.y) / rise_mm


class Box(Section):
    x: tuple[Coordinate, Coordinate]
    y: tuple[Coordinate, Coordinate]
    z: tuple[Coordinate, Coordinate]

    @model_validator(mode="after")
    def _low_then_high(self) -> Self:
        for axis, (low, high) in (("x", self.x), ("y", self.y), ("z", self.z)):
            if low > high:
                raise ValueError(f"{axis} must give the lower end first: [{high:g}, {low:g}]")
        return self


class ArmSettings(Section):
    """The keys that every driver has. A driver adds its own in a subclass."""

    frame_keys: ClassVar[tuple[str, ...]] = ()
    """The keys that decide which coordinates a place on the table has, such as a calibration."""

    driver: str = Field(description="The protocol that the arm speaks.")
    port: str | None = Field(None, description="A serial port, a pyserial URL, or auto.")
    baud: int = Field(115200, ge=300, le=4_000_000, description="The serial line's rate.")
    speed_mm_s: Speed = Field(description="The most that any axis may do.")
    acceleration_mm_s2: float = Field(ge=1, le=100_000, description="The most for any one axis.")
    accuracy_mm: Gap = Field(description="How far the tool may be from where it was sent.")
    home: bool = Field(False, description="Home before a run, or trust the reported pose.")
    homing_is_clear: bool = Field(
        False, description="Your arm homes clear of the toy, whatever the simulated one does."
    )

    @field_serializer("port")
    def _without_login(self, port: str | None) -> str | None:
        scheme, slashes, rest = (port or "").partition("://")
        return scheme + slashes + split_login(rest)[1].partition("?")[0] if slashes else port


class Carriage(Section):
    """A print head and its X beam, measured from the nozzle's tip along the machine's axes."""

    head_x_mm: tuple[Coordinate, Coordinate] = Field(
        description="The print head's left and right sides, from the nozzle."
    )
    head_y_mm: tuple[Coordinate, Coordinate] = Field(
        description="The front and back of the print head and the X beam, from the nozzle."
    )
    beam_height_mm: Gap = Field(description="The X beam's underside, above the nozzle's tip.")
    mount_depth_mm: Gap = Field(0.0, description="What the tool's mount adds to the head's front.")
    tool_at: Point = Field(description="The tool's tip, from the nozzle's tip.")

    @model_validator(mode="after")
    def _low_then_high(self) -> Self:
        for key, (low, high) in (("head_x", self.head_x_mm), ("head_y", self.head_y_mm)):
            if low > high:
                raise ValueError(f"{key} must give the lower end first: [{high:g}, {low:g}]")
        return self


class GantrySettings(ArmSettings):
    reach: Box = Field(description="The lowest and highest reading of each axis.")
    carriage: Carriage | None = Field(
        None, description="What hangs beside the tool, and must stay clear of the toy."
    )


class Tool(Section):
    type: Literal["magnet", "suction", "jaws", "fork"] = Field(description="What holds a disk.")
    diameter_mm: Length | None = Field(None, description="Width of the magnet or the cup.")
    offset: Offset = Field(
        Offset.model_construct(), description="From a disk's centre to where the tool holds it."
    )
    spring_mm: Gap | None = Field(
        None,
        description="How far above or below a disk's top a magnet or cup may stop, and still hold "
        "it unharmed. By default arm.accuracy, and at least 1 mm.",
    )
    grip_time_s: Pause = Field(0.5, description="How long a grip takes to hold.")
    release_time_s: Pause = Field(0.5, description="How long a disk takes to come free.")
    sensor: bool = Field(False, description="The device can tell whether it holds a disk.")
    retries: int = Field(2, ge=0, le=10, description="Further tries after a pick is seen to miss.")
    opening_mm: Length | None = Field(None, description="Jaws: the gap between them when open.")
    finger_width_mm: Length | None = Field(None, description="Jaws: one finger's thickness.")
    finger_length_mm: Length | None = Field(None, description="Jaws: from fingertips to palm.")
    grip_depth_mm: Length | None = Field(
        None, description="Jaws: how far below a disk's top they hold. By default half-way."
    )
    jaw_angle_deg: float = Field(
        90.0, ge=-180, le=180, description="Jaws from the top: they close along x (0) or y (90)."
    )
    approach: Literal["top", "side"] = Field("top", description="Where the jaws come from.")
    slot_width_mm: Length = Field(23.0, description="Fork: the gap between its tines.")
    tine_width_mm: Length = Field(5.0, description="Fork: one tine's width.")
    tine_thickness_mm: Length = Field(2.0, description="Fork: one tine's thickness.")
    tine_reach_mm: Length = Field(
        11.0, description="Fork: how far the tines reach past a disk's centre."
    )
    shank_length_mm: Length = Field(
        34.0, description="Fork: from a disk's centre back to the upright."
    )

    @model_validator(mode="after")
    def _keys_suit_type(self) -> Self:
        jaw_keys = {
            "opening": self.opening_mm,
            "finger_width": self.finger_width_mm,
            "finger_length": self.finger_length_mm,
        }
        if self.type == "jaws":
            if missing := [key for key, value in jaw_keys.items() if value is None]:
                raise ValueError(f"jaws need {', '.join(missing)}: measure and add each, in mm")
            if self.offset.x or self.offset.y:
                raise ValueError("jaws hold a disk by its centre: remove offset")
        elif self.type == "fork":
            if self.offset.x or self.offset.y:
                raise ValueError("a fork holds a disk by its centre: remove offset")
            if self.sensor:
                raise ValueError("a fork has no grip sensor: remove sensor")
            if self.approach == "side":
                raise ValueError("a fork always slides in towards -y: remove approach")
        elif self.diameter_mm is None:
            raise ValueError(f"a {self.type} tool needs diameter: add its width in mm")
        elif self.approach == "side":
            raise ValueError(f"a {self.type} tool comes from the top: remove approach")
        return self

    @property
    def is_switched(self) -> bool:
        """A fork is not: it takes a disk, and leaves it, by its motion alone."""
        return self.type != "fork"

    @property
    def holds_by_top(self) -> bool:
        """A magnet or a cup does."""
        return self.type in ("magnet", "suction")


class Toy(Section):
    disk_diameters_mm: tuple[Length, ...] = Field(
        min_length=1, max_length=MAX_DISKS, description="Disk 1, the smallest, first."
    )
    disk_thickness_mm: Length | tuple[Length, ...] = Field(
        description="One for all disks, or a list in the same order."
    )
    hole_diameter_mm: Length | None = Field(None, description="Of the hole in each disk.")
    peg_diameter_mm: Length | None = Field(None, description="Of each peg.")
    peg_height_mm: Gap = Field(description="Above the base. 0 for blocks stacked on pads.")
    neck_diameter_mm: Length | None = Field(
        None, description="Spools for a fork: the width of the neck under each plate."
    )
    neck_height_mm: Length | None = Field(
        None, description="Spools for a fork: how much of disk_thickness is the neck."
    )
    cone_height_mm: Gap = Field(
        0.0, description="How far a cone under each disk reaches into the one below."
    )
    cone_catch_mm: Gap = Field(
        0.0, description="How far off centre that cone may come down, and still slide home."
    )
    base_thickness_mm: Gap | None = Field(None, description="Of the board that holds the pegs.")
    riser_mm: Gap | None = Field(None, description="The height of a box that the toy stands on.")
    left_out_diameters_mm: tuple[Length, ...] | None = Field(
        None, max_length=MAX_DISKS, description="Disks that do not play. Fitting tries them again."
    )
    left_out_thickness_mm: tuple[Length, ...] | None = Field(
        None, description="Of those disks, in the same order, unless all disks are equally thick."
    )

    @model_validator(mode="after")
    def _left_out_disks_agree(self) -> Self:
        left_out, given = self.left_out_diameters_mm or (), self.left_out_thickness_mm or ()
        if (given or isinstance(self.disk_thickness_mm, tuple)) and len(given) != len(left_out):
            raise ValueError(
                f"left_out_thickness lists {len(given)} values for {len(left_out)} disks that are "
                "left out: give one for each"
            )
        if len({*left_out, *self.disk_diameters_mm}) > MAX_DISKS:
            raise ValueError(f"left_out_diameters makes more than {MAX_DISKS} disks: remove some")
        return self

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        for disk, (smaller, larger) in enumerate(pairwise(self.disk_diameters_mm), start=2):
            if larger <= smaller:
                raise ValueError(
                    f"disk {disk} ({larger:g} mm) is not wider than disk {disk - 1} "
                    f"({smaller:g} mm): list disk_diameters from the smallest up"
                )
        if isinstance(self.disk_thickness_mm, tuple) and len(self.disk_thickness_mm) != self.disks:
            raise ValueError(
                f"disk_thickness lists {len(self.disk_thickness_mm)} values for {self.disks} "
                "disks: give one for each disk, or a single number"
            )
        bores = (self.hole_diameter_mm, self.peg_diameter_mm)
        if self.has_pegs and None in bores:
            raise ValueError(
                "a toy with pegs needs hole_diameter and peg_diameter: add them, "
                "or set peg_height to 0 for blocks on pads"
            )
        hole_mm, peg_mm = self.hole_diameter_mm, self.peg_diameter_mm
        if hole_mm and peg_mm and hole_mm <= peg_mm:
            raise ValueError(
                f"hole_diameter ({hole_mm:g} mm) is no wider than the peg ({peg_mm:g} mm): "
                "measure both again"
            )
        if not self.has_pegs and bores != (None, None):
            raise ValueError(
                "peg_height 0 means blocks on pads: remove hole_diameter and peg_diameter, "
                "or give the pegs' height"
            )
        return self

    @model_validator(mode="after")
    def _necks_and_cones_agree(self) -> Self:
        if (self.neck_diameter_mm is None) != (self.neck_height_mm is None):
            raise ValueError("spools need both neck_diameter and neck_height: add the other")
        if bool(self.cone_height_mm) != bool(self.cone_catch_mm):
            raise ValueError("a cone needs both cone_height and cone_catch: add the other")
        if self.has_pegs and (self.neck_height_mm or self.cone_height_mm):
            raise ValueError("disks with necks or cones stand on no pegs: set peg_height to 0")
        thinnest_mm = min(map(self.thickness_mm, range(1, self.disks + 1)))
        for key, mm in (("neck_height", self.neck_height_mm), ("cone_height", self.cone_height_mm)):
            if mm and mm >= thinnest_mm:
                raise ValueError(
                    f"{key} ({mm:g} mm) is not less than disk_thickness ({thinnest_mm:g} mm), "
                    "which is all that a disk adds to a stack: measure both again"
                )
        if self.neck_diameter_mm and self.neck_diameter_mm >= self.diameter_mm(1):
            raise ValueError(
                f"neck_diameter ({self.neck_diameter_mm:g} mm) is no narrower than disk 1: "
                "measure both again"
            )
        return self

    @property
    def disks(self) -> int:
        return len(self.disk_diameters_mm)

    @property
    def has_pegs(self) -> bool:
        return self.peg_height_mm > 0

    def diameter_mm(self, disk: int) -> float:
        return self.disk_diameters_mm[disk - 1]

    def thickness_mm(self, disk: int) -> float:
        thickness = self.disk_thickness_mm
        return thickness[disk - 1] if isinstance(thickness, tuple) else thickness


class Motion(Section):
    clearance_mm: Length = Field(3.0, description="Least gap kept over peg tips and stacks.")
    slow_distance_mm: Gap = Field(0.0, description="The last stretch of each approach is slow.")
    slow_speed_mm_s: Speed = Field(20.0, description="The speed on that stretch.")
    stop_above_pegs: bool = Field(
        False, description="Stop and confirm the pose before each descent, for a noisy line."
    )


class Puzzle(Section):
    start: str | None = Field(None, description="A position. By default all on the first peg.")
    goal: str | None = Field(None, description="A position. By default all on the last peg.")


class Camera(Section):
    source: str | None = secret(
        "A camera's number or name, or the URL of an MJPEG stream or of one JPEG."
    )
    use: bool = Field(True, description="False: play without the camera, but keep its source.")


class ExhibitSettings(Section):
    country: str | None = Field(None, description="Two letters, such as DE, for PH in the hours.")
    hours: str | tuple[str, ...] | dict[str, str] | None = Field(
        None, description="Such as Tu-Su 10:00-17:00; Dec 25 off. By default always open."
    )
    pause_s: float = Field(20.0, ge=0, le=86_400, description="Between the arm's own games.")
    own_games: bool = Field(True, description="False: the arm stays still until a press.")
    scramble: bool = Field(False, description="With a camera: visitors may move the disks by hand.")
    countdown_s: float = Field(5.0, ge=1, le=60, description="Before it moves after a visitor.")
    walk_away_s: float = Field(
        45.0, ge=1, le=3600, description="A visitor who presses nothing for so long has left."
    )
    call_after_s: float = Field(
        120.0, ge=1, le=86_400, description="Tell the staff of a Stop or a blocked view so long."
    )
    rehome: int = Field(100, ge=1, description="With arm.home: home again after so many moves.")
    buttons: tuple[str, ...] | None = Field(
        None, max_length=MAX_PEGS, description="The key that each button sends, from the left."
    )
    notify: tuple[str, ...] | str | None = secret(
        "Apprise URLs, by which the staff are told of trouble."
    )
    texts: dict[str, str] | None = Field(None, description="Other words for the visitors' page.")

    @field_validator("country")
    @classmethod
    def _country_is_known(cls, country: str | None) -> str | None:
        return country and checked_country(country)

    @field_validator("hours")
    @classmethod
    def _hours_can_be_read(cls, hours: Written, info: ValidationInfo) -> Written:
        # A country that was refused is missing here, and has its own message.
        if "country" in info.data:
            read_hours(hours, info.data["country"])
        return hours

    @field_validator("texts")
    @classmethod
    def _texts_are_known(cls, texts: dict[str, str] | None) -> dict[str, str] | None:
        refuse_unknown(texts or {})
        return texts


class Rig(Section):
    """An arm, its tool and a toy. Get one from `load_rig`."""

    version: Literal[1]
    arm: SerializeAsAny[ArmSettings]
    tool: Tool
    toy: Toy
    pegs: dict[str, Peg] = Field(
        min_length=3,
        max_length=MAX_PEGS,
        description="Each peg's axis; z is the reading with the tool's tip on the base.",
    )
    taught_with: str | None = Field(
        None, exclude=True, description="What teaching relied on. Teaching writes it."
    )
    motion: Motion = Motion.model_construct()
    puzzle: Puzzle = Puzzle.model_construct()
    exhibit: ExhibitSettings = Field(ExhibitSettings.model_construct(), exclude=True)
    # Left out of every dump, and so of journals and replays: their URLs may hold passwords.
    camera: Camera = Field(Camera.model_construct(), exclude=True)
    _file: Path | None = PrivateAttr(None)

    @field_validator("tool")
    @classmethod
    def _a_fork_is_on_a_gantry(cls, tool: Tool, given: ValidationInfo) -> Tool:
        arm = given.data.get("arm")
        if tool.type == "fork" and arm and not isinstance(arm, GantrySettings):
            raise ValueError(
                "a fork must stay level and point one way, so it suits only printers and "
                "gantries: set type to the tool that this arm has"
            )
        return tool

    @property
    def file(self) -> Path | None:
        return self._file

    @property
    def spring_mm(self) -> float:
        given_mm = self.tool.spring_mm if self.tool.holds_by_top else None
        return max(1.0, self.arm.accuracy_mm) if given_mm is None else given_mm

    @property
    def carriage(self) -> Carriage | None:
        return self.arm.carriage if isinstance(self.arm, GantrySettings) else None

    @property
    def is_printer(self) -> bool:
        """Its nozzle touches the bed at z 0, and homes by going there."""
        return hasattr(self.arm, "homing_lift_mm")

    @property
    def bed_z(self) -> float | None:
        """What a printer would read with the tool's tip on its bed. None if the rig cannot tell."""
        return -self.carriage.tool_at.z if self.is_printer and self.carriage else None

    def from_file(self, file: Path) -> Self:
        """The same rig, knowing where it came from: its journal is named after that."""
        rig = self.model_copy()
        rig._file = file
        return rig

    def with_smallest(self, disks: int) -> Self:
        if not 1 <= disks <= self.toy.disks:
            raise InputError(
                f"cannot play with {shown(disks)} disks: the toy has {self.toy.disks}. Choose 1 "
                f"to {self.toy.disks}, or list more under toy.disk_diameters"
            )
        return self if disks == self.toy.disks else self.with_disks(range(1, disks + 1))

    def with_disks(self, disks: Sequence[int]) -> Self:
        """Only these, which are then numbered from 1."""
        toy = self.toy
        kept = {"disk_diameters_mm": tuple(map(toy.diameter_mm, disks))}
        if isinstance(toy.disk_thickness_mm, tuple):
            kept["disk_thickness_mm"] = tuple(map(toy.thickness_mm, disks))
        return self.model_copy(update={"toy": toy.model_copy(update=kept)})
