"""Set the camera up from files, keep that set-up beside the rig, and read pictures with it."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from controller.camera import sources
from controller.camera.reading import Reading
from controller.camera.stored import load_reader, need_camera_extra, save_setup, write_file
from controller.errors import CameraError, InputError
from controller.puzzle.position import Position
from controller.rig.model import Rig
from controller.workflows.core.camera import read
from controller.workflows.core.journals import read_journal

if TYPE_CHECKING:
    from controller.camera.reader import Reader


@dataclass(frozen=True)
class Learned:
    file: Path
    reader: "Reader"
    advice: list[str]
    pictures: list[tuple[Path, Position]]
    """Each was read back as this position, unless `advice` says otherwise."""
    overlay: Path


def learn_from_file(rig: Rig, setup_json: Path) -> Learned:
    """An earlier set-up is replaced only by one that agrees with its own pictures."""
    need_camera_extra()
    from controller.camera.learn import learn
    from controller.camera.overlay import overlay
    from controller.camera.pictures import encode_jpeg, read_picture
    from controller.workflows.camera.setup_json import read_marked

    marks, listed = read_marked(setup_json, rig)
    pictures = [(read_picture(file), position) for file, position in listed]
    reader = learn(rig, marks, pictures)
    file = save_setup(rig, reader.setup)
    picture, position = pictures[0]
    drawn = file.with_suffix(".jpg")
    write_file(drawn, encode_jpeg(overlay(reader, picture, reader.read(picture, position.disks))))
    return Learned(file, reader, list(reader.setup.advice), listed, drawn)


def look_at_files(
    rig: Rig, files: Sequence[Path], disks: int | None = None, overlays: Path | None = None
) -> list[Reading]:
    """With `overlays`, that folder gets a picture of what was seen in each."""
    reader = load_reader(rig)
    from controller.camera.overlay import overlay
    from controller.camera.pictures import encode_jpeg, read_picture

    readings = []
    for number, file in enumerate(files, 1):
        picture = read_picture(file)
        readings.append(read(reader, picture, rig.toy.disks if disks is None else disks))
        if overlays:
            drawn = encode_jpeg(overlay(reader, picture, readings[-1]))
            write_file(overlays / f"{number}-{file.stem}.seen.jpg", drawn)
    return readings


def look_now(
    rig: Rig, source: str | None, disks: int | None = None, overlays: Path | None = None
) -> tuple[Reading, str]:
    """Reads the rig's camera, or `source`, as `Robot.look` does. It also returns any warning.

    It takes no lock on the journal, so it works while a game runs.
    """
    source = source or rig.camera.source
    if source is None or sources.is_off(source):
        cause, remedy = (
            "there is no picture, and no camera is named",
            "give the rig a camera.source",
        )
        raise InputError(cause, remedy=remedy, code="no-camera")
    reader, warning = load_reader(rig), ""
    if disks is None:
        last = read_journal(rig, None).last
        disks = min(last.position.disks, rig.toy.disks) if last else rig.toy.disks
    from controller.camera.capture import Capture
    from controller.camera.overlay import overlay
    from controller.camera.pictures import encode_jpeg

    with closing(Capture(sources.parse(source))) as feed:
        try:
            picture = feed.fresh()
        except CameraError:
            # No arm acts on this reading, so a still picture will do.
            if not (feed.repeats and (frame := feed.newest())):
                raise
            picture, warning = frame.picture, f"{feed.trouble()}, which no game would trust"
    reading = read(reader, picture, disks)
    if overlays:
        write_file(overlays / "camera.seen.jpg", encode_jpeg(overlay(reader, picture, reading)))
    return reading, warning
