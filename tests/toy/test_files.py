"""What `hanoi toy` writes, as other people's programs read it."""

import json
import re
import subprocess
from itertools import islice

import numpy as np
import pytest
import trimesh
from PIL import Image

from controller.cli.commands.toy import command
from controller.errors import InputError
from controller.toy import steps
from controller.toy.meshes import parts_of
from controller.toy.sheet import sheet_pdf
from controller.workflows.rigs import toy
from controller.workflows.rigs.design import design_toy
from controller.workflows.rigs.load import presets_folder, read_rig
from tests.support.rigs import PRESETS, text_with
from tests.support.toys import designed


def output_of(*words):
    return subprocess.run(words, capture_output=True, check=True, encoding="utf-8").stdout


def meshes(design, folder):
    for part in parts_of(design):
        file = folder / f"{part.name}.stl"
        file.write_bytes(part.stl())
        yield part, file, trimesh.load_mesh(file)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["grbl-gantry", "dobot-magician", "eezybotarm", "niryo-ned", "ender-3+fork", "mearm"]
)
def test_each_part_is_closed_and_prints_flat_with_no_support(name, tmp_path):
    for part, file, mesh in meshes(designed(name), tmp_path):
        said = output_of("admesh", file)
        mended = re.findall(
            r"(?:fixed|removed|added|reversed|Degenerate facets|edges) *: *(\d+)", said
        )
        assert len(mended) >= 6 and set(mended) == {"0"}, said
        assert re.search(r"Number of parts *: *1\b", said)
        assert mesh.is_volume and mesh.bounds[0][2] == 0 and max(mesh.extents) <= 180, part.name
        in_the_air = mesh.triangles_center[:, 2] > 1e-6
        assert mesh.face_normals[in_the_air, 2].min() > -0.71, part.name


@pytest.mark.parametrize("name", ["grbl-gantry", "dobot-magician", "niryo-ned"])
def test_the_meshes_are_the_toy_of_the_rig(name, tmp_path):
    design = designed(name)
    sizes, washer = design.rig.toy, design.sizes.washer
    *disks, (base, _, plate) = islice(meshes(design, tmp_path), sizes.disks + 1)
    for (_, _, mesh), width_mm in zip(disks, sizes.disk_diameters_mm, strict=True):
        radii, heights = np.hypot(*mesh.vertices[:, :2].T), mesh.vertices[:, 2]
        assert mesh.extents == pytest.approx([width_mm, width_mm, sizes.thickness_mm(1)], abs=1e-3)
        assert 2 * radii.min() == pytest.approx(sizes.hole_diameter_mm, abs=1e-3)
        assert radii[heights == 0].min() > radii.min() + 0.5
        opening_mm = 2 * radii[heights == heights.max()].min()
        wanted_mm = washer.diameter_mm + 0.4 if washer else sizes.hole_diameter_mm
        assert opening_mm == pytest.approx(wanted_mm, abs=1e-3)
    assert plate.extents[2] == pytest.approx(3 + sizes.peg_height_mm)
    pegs = [piece.bounds() for piece in base.solid.slice(5).decompose()]
    assert len(pegs) * base.copies == 3
    assert [right - left for left, _, right, _ in pegs] == pytest.approx([6] * len(pegs), abs=0.01)
    if base.copies == 1:
        assert sides([complex(*peg[:2]) for peg in pegs]) == pytest.approx(sides(design.points))


def sides(points):
    return sorted(abs(points[n] - points[n - 1]) for n in range(3))


@pytest.mark.slow
def test_the_sheet_is_true_to_scale_and_fits_a4_and_letter(tmp_path):
    design, sheet = designed("grbl-gantry"), tmp_path / "sheet.pdf"
    sheet.write_bytes(sheet_pdf(design))
    assert "4 wide steel washers, M8" in output_of("pdftotext", sheet, "-")
    # Ten dots to the millimetre.
    pages = output_of("pdftotext", sheet, "-").split("\f")
    page = next(str(n) for n, text in enumerate(pages, 1) if text.startswith("The map"))
    output_of("pdftoppm", "-r", "254", "-gray", "-f", page, "-l", page, sheet, tmp_path / "page")
    ink = np.asarray(Image.open(tmp_path / f"page-{page}.pgm")) < 128
    assert ink.shape == pytest.approx((2794, 2100), abs=1)

    def span_mm(part, axis):
        return np.ptp(np.flatnonzero(part.any(axis=axis))) / 10

    assert span_mm(ink[2650:2658, :1150], 0) == pytest.approx(100, abs=0.3)
    # Inside the map's frame there is the base, and well below it the front edge of the travel.
    edge = 350 + np.flatnonzero(ink[350:2400, 140:1960].mean(axis=1) > 0.9)[-1]
    base = ink[350 : edge - 100, 140:1960]
    xs, ys = zip(*((point.real, point.imag) for point in design.points), strict=True)
    pad_mm = design.rig.toy.diameter_mm(4) + 4
    nearest_mm = (edge - 350 - np.flatnonzero(base.any(axis=1))[-1]) / 10
    assert nearest_mm == pytest.approx(min(ys) - pad_mm / 2 - design.rig.arm.reach.y[0], abs=0.4)
    assert span_mm(base, 0) == pytest.approx(np.ptp(xs) + pad_mm, abs=0.3)
    assert span_mm(base, 1) == pytest.approx(np.ptp(ys) + pad_mm, abs=0.3)


def test_the_rig_keeps_its_comments_and_loses_what_was_true_of_the_old_toy(tmp_path, capsys):
    text = PRESETS["grbl-gantry"].read_text("utf-8") + "puzzle: {start: 'A=3 B=2,1'}  # mine\n"
    text = text.replace("z: -90}", "z: -90, top: [-240, -100, -50]}", 1)
    (given := tmp_path / "rig.yaml").write_text(text, "utf-16")
    command(given, tmp_path / "new/toy", disks=2, as_json=True)
    files = json.loads(capsys.readouterr().out)["files"]
    assert sorted(files) == sorted(map(str, (tmp_path / "new/toy").iterdir()))
    assert given.read_text("utf-16") == text
    written = (tmp_path / "new/toy/rig.yaml").read_text("utf-16")
    assert all(note in written for note in re.findall("#.*", text.removesuffix("# mine\n")))
    rig = read_rig(tmp_path / "new/toy/rig.yaml")
    assert rig.model_dump() == design_toy(read_rig(given), 2).rig.model_dump()
    assert rig.puzzle.start is None
    assert {(peg.top, peg.taught) for peg in rig.pegs.values()} == {(None, False)}


def test_pads_take_the_place_of_pegs_in_the_file(tmp_path):
    (given := tmp_path / "rig.yaml").write_text(text_with(arm={"accuracy": 2}))
    toy.make_toy(given, tmp_path / "toy", 2)
    assert not read_rig(tmp_path / "toy/rig.yaml").toy.has_pegs


def test_a_taught_rig_is_overwritten_only_when_asked(tmp_path, capsys):
    command(PRESETS["modbus-plc"], tmp_path, disks=2)
    command(PRESETS["modbus-plc"], tmp_path, disks=2)
    (tmp_path / "rig.yaml").write_text("taught")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(InputError, match=r"rig\.yaml"):
        command(PRESETS["modbus-plc"], tmp_path, disks=1)
    assert before == {file: file.read_bytes() for file in tmp_path.iterdir()}
    command(PRESETS["modbus-plc"], tmp_path, disks=1, force=True)
    assert re.search(r"not part of this toy: .*disk-2\.stl", capsys.readouterr().err)


def test_a_missing_library_is_named_with_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(toy, "find_spec", lambda name: name != "manifold3d")
    with pytest.raises(InputError, match="pip install manifold3d"):
        toy.make_toy(PRESETS["mearm"], tmp_path / "toy")
    assert not (tmp_path / "toy").exists()


def test_an_own_arm_with_a_base_gets_no_holder_and_its_commands_name_its_adapter():
    design = design_toy(read_rig(presets_folder() / "adapters/mycobot-280.yaml"), 2)
    assert not {"holder", "mount"} & {part.name for part in parts_of(design)}
    assert "--arm" in " ".join(steps.steps(design)["Set it up"])
    assert "--arm" not in " ".join(steps.steps(designed("grbl-gantry"))["Set it up"])
