"""Writes a designed toy's files: its parts, its sheet and its rig."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from controller.arms.registry import ARM_MODELS
from controller.errors import InputError
from controller.puzzle.solver import plan
from controller.rig.text.shared import without_secrets
from controller.rig.text.source import read_file
from controller.system.output import write_new_files
from controller.system.paths import is_same_file
from controller.toy.design import Design
from controller.toy.sizes import ConeChoice
from controller.workflows.core.ends import read_ends
from controller.workflows.rigs.check import forecast
from controller.workflows.rigs.create import SCHEMA
from controller.workflows.rigs.design import USUAL_CONES, design_toy, with_design
from controller.workflows.rigs.load import presets_folder, read_rig

_LIBRARIES = ("manifold3d", "reportlab")
_RIG = "rig.yaml"
_NOTE = "A toy designed for this arm: sheet.pdf tells how to make it, and where it stands."
_PARTS = ("disk-*", "riser", "test-disk", "fork", "holder", "mount")


@dataclass(frozen=True)
class MadeToy:
    design: Design
    seconds: float
    """An estimate of the whole game."""
    files: list[Path]
    left_over: list[Path]
    """Parts of an earlier toy in the same folder."""
    own_rig: bytes
    """The new rig for its owner, with the secrets that the folder's lacks."""
    left_out: list[str]
    """The keys of those secrets."""
    kept: Path | None
    """The copy of the rig that the folder held before."""


def make_toy(
    rig_file: Path,
    folder: Path,
    disks: int | None = None,
    *,
    table_z: float | None = None,
    payload_g: float | None = None,
    cones: ConeChoice | None = USUAL_CONES,
    overwrite: bool = False,
    warn: Callable[[str], None] = lambda text: None,
) -> MadeToy:
    if missing := [name for name in _LIBRARIES if not find_spec(name)]:
        raise InputError(
            f"making a toy needs {', '.join(missing)}",
            remedy=f"install the extra `toy`, as by `pip install {' '.join(missing)}` or "
            f"`pipx inject hanoi-arm {' '.join(missing)}`",
            code="missing-extra",
        )
    if is_same_file(rig_file, folder / _RIG):
        cause = f"the toy's {_RIG} would replace {rig_file}, from which it is designed"
        raise InputError(cause, remedy="choose another folder")
    from controller.toy.meshes import parts_of
    from controller.toy.sheet import sheet_pdf

    design = design_toy(read_rig(rig_file, warn), disks, table_z, payload_g, cones)
    files = {f"{part.name}.stl": part.stl() for part in parts_of(design)}
    files["sheet.pdf"] = sheet_pdf(design)
    own_rig = with_design(read_file(rig_file), design.rig, _NOTE, str(rig_file))
    # The folder goes to whoever makes the toy.
    files[_RIG], left_out = without_secrets(own_rig, ARM_MODELS)
    # The rig's first line names it, for editors. One that is there may be the user's own.
    if not (folder / SCHEMA).exists():
        files[SCHEMA] = (presets_folder() / SCHEMA).read_bytes()
    seconds = forecast(design.rig, plan(*read_ends(design.rig, None, None, None)))
    written, kept = write_new_files(folder, files, overwrite, {_RIG: rig_file})
    parts = sorted(file for name in _PARTS for file in folder.glob(f"{name}.stl"))
    left_over = [part for part in parts if part.name not in files]
    return MadeToy(design, seconds, written, left_over, own_rig, left_out, next(iter(kept), None))
