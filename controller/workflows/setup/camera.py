"""This module sets a camera up live: a person marks the pegs, and the arm shows it the disks."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from controller import events
from controller.arms.registry import ARM_MODELS
from controller.camera import sources
from controller.camera.reading import Doubt, PegEnds
from controller.camera.stored import need_camera_extra, save_setup
from controller.camera.training_positions import arm_positions, moves_through, stands
from controller.errors import CameraError, InputError, StoppedError
from controller.motion import aside
from controller.motion.geometry import Xyz
from controller.puzzle.position import Position
from controller.puzzle.stated import Stated, read_position
from controller.records import JsonRecord, Stacks
from controller.rig.model import Camera, Rig
from controller.rig.text.editor import save_values
from controller.runner.manipulator import Manipulator
from controller.runner.mover import required_pose
from controller.workflows.core.connection import Connection
from controller.workflows.play.commands import GameCommands
from controller.workflows.play.request import GameRequest, speed_share

if TYPE_CHECKING:
    from controller.camera.geometry import PegShape
    from controller.camera.pictures import Picture

Pixel = tuple[float, float]

_PROOFS = 3
# With the most that the arm adds, a stored set-up can hold no more.
_MOST_STOOD = 8
# A phone's stream can be a second behind, and exposure must settle once the arm has left.
_SETTLING_S = 1.5
_LONGEST_WAIT_S = 10.0

SetupStep = Literal["choose", "mark", "ready", "photographing", "learning", "done"]


@dataclass(frozen=True)
class Progress(JsonRecord):
    step: SetupStep
    advice: tuple[str, ...] = ()
    start: Stacks | None = None
    """When ready: how the disks should stand."""
    moves: int = 0
    """If the arm does all the rest from that start."""
    stands: int = 0
    """How many more times a person should stand the disks after this, to spare it most of those."""
    pictures: int = 0
    """Taken so far: when ready, of disks that a person stood."""
    needed: int = 0
    proved: int = 0
    """Positions that it did not learn from, and read."""


def with_source(rig: Rig, source: str) -> Rig:
    """Writes the source into the rig's file too. With `off` the old one is kept, but not used."""
    old, off = rig.camera, sources.is_off(source)
    new = Camera(source=old.source if off else source.strip(), use=not (off and old.source))
    if new.source and not off:
        sources.parse(new.source)
    if rig.file and new != old:
        use = None if new.use else False
        save_values(
            rig.file, {("camera", "source"): new.source, ("camera", "use"): use}, ARM_MODELS
        )
    return rig.model_copy(update={"camera": new})


class CameraSetup:
    """A dry run practises on the simulated camera, and stores nothing."""

    def __init__(
        self,
        connection: Connection,
        games: GameCommands,
        command: Callable[[Callable[[], Callable[[], None]]], None],
    ) -> None:
        self.camera = camera = connection.camera
        self._connection = connection
        self._games = games
        self._command = command
        self._marks: Mapping[str, PegEnds] = {}
        self._revision = 0
        """The journal's revision when `progress.start` was chosen."""
        self._stood: dict[Position, Picture] = {}
        """The lessons that a person has arranged."""
        self._before_again: Progress | None = None
        usable: SetupStep = "done" if camera.is_set_up else "mark"
        self.progress = Progress(usable if camera.source else "choose")

    @property
    def _rig(self) -> Rig:
        rig = self._connection.rig
        return rig.with_smallest(self._connection.options.disks or rig.toy.disks)

    def cameras(self) -> dict[str, str]:
        """Each one's source, and its name."""
        need_camera_extra()
        if self._connection.dry_run:
            return {"front": "Simulated, in front", "above": "Simulated, from above"}
        return sources.named_cameras()

    def choose(self, source: str) -> None:
        """Call this between commands. A camera that sends no picture replaces nothing.

        With the source `off`, games are not watched from now on.
        """
        connection, fits = self._connection, False
        if not sources.is_off(source):
            need_camera_extra()
            fits = not connection.dry_run and self._fits_the_set_up(source)
        if not connection.dry_run:
            self._save_source(source)
        self.camera.choose(source)
        self._before_again = None
        self.progress = Progress(("done" if fits else "mark") if self.camera.source else "choose")

    def _fits_the_set_up(self, source: str) -> bool:
        """Raises InputError if that camera sends no picture."""
        camera = self.camera
        try:
            picture = camera.try_source(source)
        except CameraError as error:
            raise InputError(f"{error.cause}. Nothing was changed", code="camera-source") from error
        with suppress(InputError):
            disks = camera.disks_in_play()
            return (
                camera.is_set_up and camera.reader(disks).read(picture, disks).doubt != Doubt.MOVED
            )
        return False

    @property
    def may_cancel(self) -> bool:
        return self._before_again is not None and self.progress.step in ("mark", "ready")

    def cancel(self) -> None:
        """Goes back to the set-up that is in use, after `again`."""
        if not (self._before_again and self.may_cancel):
            raise InputError("there is no earlier set-up to go back to")
        self.progress, self._stood = self._before_again, {}

    def _save_source(self, source: str) -> None:
        self._connection.rig = with_source(self._connection.rig, source)
        self._connection.emit(events.RigSaved())

    def again(self) -> None:
        """The stored set-up stays in use until a new one is proved."""
        if self.progress.step == "done":
            self._before_again = self.progress
        self.progress = Progress("mark" if self.camera.source else "choose")

    def mark(self, ends: Mapping[str, tuple[Pixel, Pixel]]) -> None:
        """Raises InputError, with advice, for clicks or a view that cannot work."""
        marks = {peg: PegEnds(*pair) for peg, pair in ends.items()}
        rig, picture = self._rig, self.camera.picture()
        from controller.camera.learn import check_marks
        from controller.camera.pictures import size_of

        self.again()
        if set(marks) != set(rig.pegs):
            raise InputError(f"mark the foot and the tip of each of {', '.join(rig.pegs)}")
        advice = check_marks(rig, marks, size_of(picture))
        self._marks, self._stood = marks, {}
        self.progress = self._ready(self._likely_start(), tuple(advice))

    def _likely_start(self) -> Position:
        rig, last = self._rig, self._connection.journal.last
        start, pegs = last and last.known_position, tuple(rig.pegs)
        if start and (start.pegs, start.disks) == (pegs, rig.toy.disks):
            return start
        return Position.tower(pegs, rig.toy.disks, pegs[0])

    def photograph(self, start: Stated | None = None, speed: float = 1.0) -> None:
        """A command of the robot's: the arm steps aside for one picture of `start`, and parks.

        `progress` then says how to stand the disks next.
        """
        self._command(lambda: self._checked(start, speed, finishes=False))

    def learn(self, start: Stated | None = None, speed: float = 1.0) -> None:
        """A command of the robot's: the arm does the rest. `start` has all the toy's disks."""
        self._command(lambda: self._checked(start, speed, finishes=True))

    def _ready(self, start: Position, advice: tuple[str, ...]) -> Progress:
        self._revision = self._connection.journal.revision
        taken = [position for position in self._stood if position != start]
        moves = len(moves_through(arm_positions(start, taken, _PROOFS)[0]))
        more = len(stands(start, taken)) - 1
        return Progress("ready", advice, start.as_dict(), moves, more, len(taken))

    def _checked(self, stated: Stated | None, speed: float, finishes: bool) -> Callable[[], None]:
        ready, rig = self.progress, self._rig
        if ready.step != "ready":
            raise InputError("the pegs have not been marked in the picture: do that first")
        if self._revision != self._connection.journal.revision:
            self.progress = self._ready(self._likely_start(), ready.advice)
            cause = "the arm has been used since that start was shown"
            raise InputError(cause, remedy="look at the start again", code="stale")
        start = read_position(
            ready.start if stated is None else stated, tuple(rig.pegs), rig.toy.disks
        )
        stood = {position: one for position, one in self._stood.items() if position != start}
        if len(stood) >= _MOST_STOOD and not finishes:
            raise InputError(f"{len(stood)} pictures are enough: let the arm do the rest")
        shapes = self._shapes()
        if stood and not self._connection.dry_run:
            _require_restacked(self.camera.picture(), stood, shapes, start)
        wanted, proofs = arm_positions(start, list(stood), _PROOFS) if finishes else ([start], [])

        def taken(count: int) -> None:
            self.progress = replace(ready, step="photographing", pictures=count, needed=len(wanted))

        photographer = _Photographer(self._connection, _covers(rig, shapes), wanted, taken)
        wish = GameRequest(
            start.disks, start.as_dict(), wanted[-1].as_dict(), moves_through(wanted)
        )
        arrange = self._games.arrange(wish, speed_share(speed), photographer)

        def work() -> None:
            try:
                taken(0)
                self._note_rearranged(start)
                arrange()
                pictures = stood | photographer.pictures
                if finishes:
                    self.progress = replace(self.progress, step="learning")
                    # Any of them may be what makes it fail, so a new try takes them again.
                    self._stood = {}
                    self._learn(pictures, proofs)
                else:
                    self._stood, (_, *following) = pictures, stands(start, list(stood))
                    self.progress = self._ready((*following, start)[0], ready.advice)
            except BaseException:
                last = self._connection.journal.last
                self.progress = self._ready(last.position if last else start, ready.advice)
                raise

        return work

    def _note_rearranged(self, start: Position) -> None:
        """The owner was asked to move the disks, and needs no warning that they have."""
        journal = self._connection.journal
        if (last := journal.last) and last.done and last.parked and self._stood:
            journal.note_position(self._rig, start, parked=True)

    def _shapes(self) -> list["PegShape"]:
        """Where the towers are in the picture, by the clicks alone."""
        from controller.camera.pictures import size_of
        from controller.camera.pose import guesses

        pose, vector = guesses(self._rig, self._marks, size_of(self.camera.picture()))[0]
        return pose.shapes(vector)

    def _learn(self, pictures: Mapping[Position, "Picture"], proofs: Sequence[Position]) -> None:
        from controller.camera.learn import learn

        connection, rig = self._connection, self._rig
        parked = _picture_from_now(connection, lambda: None)
        lessons = [(picture, at) for at, picture in pictures.items() if at not in proofs]
        reader = learn(rig, self._marks, lessons)
        advice = list(reader.setup.advice)
        readings = {one: reader.read(pictures[one]) for one in proofs}
        missed = [one for one, reading in readings.items() if reading.position != one]
        for one in missed:
            seen = readings[one].position
            text = f"{one} was read as {seen}" if seen else f"at {one}, {readings[one].why}"
            if seen or len(missed) > len(proofs) // 2:
                raise InputError(
                    f"the set-up failed its proof ({text}), so it was not stored",
                    remedy="see that the disks stood as drawn, that the arm made every move and "
                    "that the camera stands still, then try more light or another angle",
                    code="camera-proof",
                )
            advice.append(f"one picture of the proof was unsure ({text}): try more light")
        if reader.read(parked).position is None:
            advice.append("the parked arm hides the toy, which slows each start: move the camera")
        if connection.switch.stopping:
            raise StoppedError("stopped")
        if not connection.dry_run:
            save_setup(connection.rig, reader.setup)
            self._save_source(self.camera.source or "off")
        self.progress = Progress("done", tuple(advice), proved=len(proofs) - len(missed))


class _Photographer:
    """A `PositionSensor` that takes the journal's word, and a picture of each wanted position."""

    checks_disks = False
    on_first_sight: Callable[[Position], None] | None = None

    def __init__(
        self,
        connection: Connection,
        covers: aside.Covers,
        wanted: Sequence[Position],
        taken: Callable[[int], None],
    ) -> None:
        self.pictures: dict[Position, Picture] = {}
        self._connection = connection
        self._covers = covers
        self._wanted = wanted
        self._taken = taken

    def see(self, manipulator: Manipulator, expected: Position, carried: int | None) -> Position:
        def keep_watch() -> None:
            manipulator.switch.check()
            required_pose(manipulator.arm.status())

        def photograph() -> "Picture":
            # A jointed arm's links, which no rig describes, may hide the toy from nearer places.
            far = manipulator.planner.mechanism.base is not None
            manipulator.follow(
                aside.way_aside(manipulator.planner, manipulator.at, self._covers, far)
            )
            return _picture_from_now(self._connection, keep_watch)

        if expected in self._wanted and expected not in self.pictures:
            self.pictures[expected] = manipulator.with_recovery(photograph)
            self._taken(len(self.pictures))
        return expected

    def keep_picture(self) -> str:
        return self._connection.camera.keep(self._connection.camera.picture())


def _picture_from_now(connection: Connection, keep_watch: Callable[[], None]) -> "Picture":
    feed = connection.camera.feed
    fresh_s = feed.now() + _SETTLING_S
    while feed.now() < fresh_s + _LONGEST_WAIT_S:
        keep_watch()
        if connection.switch.stopping:
            raise StoppedError("stopped")
        feed.wait()
        if feed.now() > fresh_s and (frame := feed.newest()) and frame.time_s >= fresh_s:
            return frame.picture
    raise CameraError(feed.trouble())


def _covers(rig: Rig, shapes: Sequence["PegShape"]) -> aside.Covers:
    import numpy as np

    from controller.camera.geometry import project

    def covers(points: Sequence[Xyz], radius_mm: float) -> bool:
        for peg, shape in zip(rig.pegs.values(), shapes, strict=True):
            pixels = project(shape.matrix, np.array(points) - (peg.x, peg.y, peg.z))
            # The reader also learns the toy's surroundings, to about a disk's radius.
            low, high = shape.box((radius_mm + shape.radii_mm[-1]) * shape.px_per_mm)
            if ((low < pixels) & (pixels < high)).all(axis=1).any():
                return True
        return False

    return covers


def _require_restacked(
    now: "Picture",
    stood: Mapping[Position, "Picture"],
    shapes: Sequence["PegShape"],
    start: Position,
) -> None:
    """One click too many would send the arm, which nothing checks yet, into the wrong stacks."""
    from controller.camera.steady import unchanged

    for position, then in stood.items():
        if all(unchanged(now, then, *shape.box(0)) for shape in shapes):
            raise InputError(
                f"the disks still stand as in the picture of {position}",
                remedy=f"stand them by hand at {start}",
                code="not-restacked",
            )
