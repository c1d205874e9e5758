"""This is a robot's camera: the real one or, in a dry run, the simulator's."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from controller.camera import sources
from controller.camera.feed import Feed, Frame
from controller.camera.reading import Doubt, PegEnds, Reading
from controller.camera.stored import load_reader, need_camera_extra, setup_file
from controller.camera.training_positions import learning_positions
from controller.errors import CameraError, InputError
from controller.files import replace_atomically
from controller.motion import aside
from controller.puzzle.position import Position
from controller.rig.model import Rig
from controller.runner.journal import FileJournal, state_folder
from controller.simulation.bench import Bench

if TYPE_CHECKING:
    from controller.camera.clutter import Clutter
    from controller.camera.pictures import Picture
    from controller.camera.reader import Reader
    from controller.simulation.camera_stream import CameraStream
    from controller.workflows.core.connection import Connection

# Of the toy's surroundings. In the simulator a fallen disk covers 0.1 at most, and a hand 0.3.
_HAND_SHARE = 0.17
_MOST_REMEMBERED = 4
_learning = threading.Lock()
_simulated_readers: dict[str, "Reader"] = {}


class LiveCamera:
    """It is opened when first wanted. `picture` and `look` are for any thread."""

    def __init__(self, connection: "Connection") -> None:
        self._connection = connection
        self._chosen = connection.options.camera
        """In place of the rig's source."""
        self._feed: Feed | None = None
        self._reader: tuple[object, Reader] | None = None
        self._clutter: Clutter | None = None
        self._opening = threading.Lock()
        self.incident: Path | None = None
        """The picture that was kept when the camera last stopped a game."""
        self.incident_jpeg: bytes | None = None
        self.incidents = 0

    @property
    def source(self) -> str | None:
        """It may hold a password."""
        settings = self._connection.rig.camera
        source = (
            (settings.source if settings.use else None) if self._chosen is None else self._chosen
        )
        return None if source is None or sources.is_off(source) else source

    @property
    def name(self) -> str | None:
        """In words that hold no password."""
        if self.source and self._connection.dry_run:
            return "the simulated camera"
        with suppress(InputError):
            return str(sources.parse(self.source)) if self.source else None
        return "the camera"

    @property
    def is_set_up(self) -> bool:
        file = setup_file(self._connection.rig)
        return self._connection.dry_run or bool(file and file.exists())

    def choose(self, source: str) -> None:
        """After a real run's rig has been given this source."""
        self._chosen = source if self._connection.dry_run else None
        self.close()

    def watches(self, disks: int | None = None) -> bool:
        """Tells whether a game is to be watched. Raises InputError if it should be, and cannot."""
        if self.source is None:
            return False
        sources.parse(self.source)
        if not self.is_set_up:
            raise InputError(
                "the rig names a camera, but that has not been set up for this rig file",
                remedy="set it up, put the old set-up beside the file, or set camera.use to false",
                code="camera-not-set-up",
            )
        try:
            self.reader(disks or self.disks_in_play())
        except InputError as error:
            if self._chosen is not None or not self._connection.dry_run:
                raise
            # The simulator sees the disks all the same.
            self._connection.warn(f"The rig's camera is left out of this dry run: {error.cause}.")
            return False
        return True

    def reader(self, disks: int) -> "Reader":
        rig = self._connection.rig
        if self._connection.dry_run:
            with _learning:
                return _simulated_reader(rig, disks, self._view)
        file = setup_file(rig)
        version = rig, file and file.exists() and file.stat().st_mtime_ns
        if self._reader is None or self._reader[0] != version:
            self._reader = version, load_reader(rig)
        return self._reader[1]

    @property
    def _view(self) -> str:
        return "above" if (self.source or "").strip().lower() == "above" else "front"

    @property
    def feed(self) -> Feed:
        connection, source = self._connection, self.source
        if source is None:
            cause = "no camera is named"
            raise InputError(cause, remedy="give the rig a camera.source", code="no-camera")
        need_camera_extra()
        with self._opening:
            feed = self._feed
            if connection.dry_run:
                if connection.bench is None and (position := connection.first_position()):
                    connection.build_bench(position)
                assert connection.bench, "a rig that has no first position does not load"
                if not isinstance(feed, SimulatedFeed) or feed.bench is not connection.bench:
                    feed = SimulatedFeed(
                        connection.bench, self._view, lambda: connection.options.pace
                    )
            elif feed is None:
                from controller.camera.capture import Capture

                feed = Capture(sources.parse(source))
            self._feed = feed
        return feed

    def picture(self) -> "Picture":
        """Raises `CameraError` if the camera is unplugged, frozen or stalled."""
        return self.feed.fresh()

    def try_source(self, source: str) -> "Picture":
        """Returns a picture of that camera, which need not be the one in use."""
        from controller.camera.capture import Capture

        if source.strip() == self.source:
            return self.picture()
        # It may be the same camera by another name, which only one reader can have.
        self.close()
        with closing(Capture(sources.parse(source))) as feed:
            return feed.fresh()

    def look(self, disks: int | None = None) -> Reading:
        """By default, for as many disks as the last game had. Nothing moves."""
        disks = self.disks_in_play() if disks is None else disks
        self._connection.rig.with_smallest(disks)
        return read(self.reader(disks), self.picture(), disks)

    def look_around(self) -> tuple[Reading, float]:
        """Reads the disks, and the share of their surroundings that is not as at the set-up."""
        from controller.camera.clutter import Clutter

        try:
            picture = self.picture()
        except CameraError as error:
            return Reading(None, Doubt.NO_PICTURE, error.cause), 0.0
        reader = self.reader(disks := self.disks_in_play())
        if self._clutter is None or self._clutter.setup is not reader.setup:
            self._clutter = Clutter(reader.setup)
        return read(reader, picture, disks), self._clutter.share(picture)

    def is_hidden_by_arm(self) -> bool:
        """Reads the arm, and tells whether it stands between the camera and the toy."""
        tip, layout = self._connection.read_status().position, self._connection.planner.layout
        return tip is not None and aside.hides(
            layout, tip, self.reader(self.disks_in_play()).covers
        )

    def jpeg(self, with_overlay: bool = False) -> bytes:
        picture = self.picture()
        from controller.camera.overlay import overlay
        from controller.camera.pictures import encode_jpeg

        if with_overlay:
            reader = self.reader(disks := self.disks_in_play())
            picture = overlay(reader, picture, read(reader, picture, disks))
        return encode_jpeg(picture)

    def disks_in_play(self) -> int:
        connection = self._connection
        last = connection.journal.last
        position = last.position if last else connection.first_position()
        return (
            min(position.disks, connection.rig.toy.disks) if position else connection.rig.toy.disks
        )

    def keep(self, picture: "Picture") -> str:
        """Beside the journal, in place of the last. Returns words that say where."""
        from controller.camera.pictures import encode_jpeg

        journal = self._connection.journal
        beside = journal.path if isinstance(journal, FileJournal) else state_folder() / "last"
        path = beside.with_name(f"{beside.stem}-incident.jpg")
        self.incident_jpeg, self.incidents = encode_jpeg(picture), self.incidents + 1
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_atomically(path, self.incident_jpeg)
        except OSError as error:
            return f"its picture could not be kept: {error.strerror}"
        self.incident = path
        return f"its picture is in {path}"

    def close(self) -> None:
        with self._opening:
            feed, self._feed = self._feed, None
        if feed:
            feed.close()


def read(reader: "Reader", picture: "Picture", disks: int) -> Reading:
    """To the reader, a disk that is wholly behind a hand is on no peg."""
    from controller.camera.clutter import Clutter

    reading = reader.read(picture, disks)
    if reading.doubt == Doubt.MISSING and Clutter(reader.setup).share(picture) > _HAND_SHARE:
        why = f"something is in the way, and disk {reading.disk} cannot be seen"
        return Reading(None, Doubt.BLOCKED, why, reading.disk)
    return reading


class SimulatedFeed(Feed):
    """On the bench's clock. A frame is drawn only when it is wanted."""

    def __init__(self, bench: Bench, view: str, pace: Callable[[], float | None]) -> None:
        from controller.simulation import camera

        super().__init__("the simulated camera")
        self.bench = bench
        self._pace = pace
        self._drawing = threading.Lock()
        self._camera = camera.Camera(bench.wire, view)
        self._frame_s = camera.FRAME_S
        self.newest()

    def now(self) -> float:
        return self.bench.wire.now_s

    def wait(self) -> None:
        wire = self.bench.wire
        wire.advance(wire.now_s + self._frame_s / 2)
        wire.sync()
        if pace := self._pace():
            time.sleep(min(self._frame_s / 2 / pace, 0.05))

    def newest(self) -> Frame | None:
        # The panel's live picture is drawn on another thread than a game's.
        with self._drawing:
            time_s = math.floor(self.now() / self._frame_s) * self._frame_s
            if (picture := self._camera.frame()) is not None:
                self._take(picture, time_s)
            return super().newest()

    def close(self) -> None:
        pass


def camera_stream(
    bench: Bench, view: str | None, rig: Rig, warn: Callable[[str], None]
) -> "CameraStream | None":
    """For a served bench. With no `view`, there is one only if the rig names a camera."""
    if sources.is_off(view or (rig.camera.use and rig.camera.source) or "off"):
        return None
    try:
        need_camera_extra()
    except InputError as error:
        if view:
            raise
        warn(f"The rig names a camera, but none is simulated: {error.cause}.")
        return None
    from controller.simulation import camera
    from controller.simulation.camera_stream import CameraStream

    if view and view not in camera.ELEVATIONS_DEG:
        raise InputError(f"there is no view {view!r:.30}: choose front or above")
    return CameraStream(camera.Camera(bench.wire, view or "front"))


def _simulated_reader(rig: Rig, disks: int, view: str) -> "Reader":
    """The owner's set-up is of their own camera, so a dry run learns the simulated one."""
    key = f"{disks} {view} " + rig.model_dump_json(include={"arm", "toy", "pegs"})
    if reader := _simulated_readers.get(key):
        return reader
    need_camera_extra()
    from controller.camera.learn import learn
    from controller.simulation.camera import photographs

    pegs = tuple(rig.pegs)
    lessons = learning_positions(Position.tower(pegs, disks, pegs[0]), by_hand=True)
    marks, pictures = photographs(rig, view, lessons)
    clicks = {peg: PegEnds(*ends) for peg, ends in marks.items()}
    reader = learn(rig.with_smallest(disks), clicks, pictures, exact=True)
    if len(_simulated_readers) >= _MOST_REMEMBERED:
        _simulated_readers.clear()
    _simulated_readers[key] = reader
    return reader
