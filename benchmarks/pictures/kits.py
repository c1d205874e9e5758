"""Draws the kits that `hanoi toy` designs, and shows a page of its sheet."""

import subprocess
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from benchmarks.pictures.png import opened, packed
from benchmarks.pictures.screen import rig_file
from controller.toy.drawing import draw_kit
from controller.workflows.rigs.toy import MadeToy, make_toy

_MARGIN_PX = 300
_LINE_PX = 44
_SCALE = 0.7
_INK = (29, 39, 51)


def _made(preset: str, disks: int | None = None, fork: bool = False) -> MadeToy:
    return make_toy(rig_file(preset, fork), Path("kit"), disks)


def _trimmed(image: Image.Image) -> Image.Image:
    """Leaves a narrow white border round what is drawn."""
    return ImageOps.expand(image.crop(ImageOps.invert(image).getbbox()), 24, "white")


def _labelled(toy: MadeToy) -> bytes:
    """Draws the printed parts as they are put together, with each name in the nearer margin."""
    kit, labels = draw_kit(toy.design)
    left, _, right, _ = ImageOps.invert(kit).getbbox() or (0, 0, kit.width, 0)
    image = Image.new("RGB", (kit.width + 2 * _MARGIN_PX, kit.height), "white")
    image.paste(kit, (_MARGIN_PX, 0))
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(32)
    free_y = {False: 0.0, True: 0.0}
    for name, place in sorted(labels.items(), key=lambda label: -label[1].imag):
        x, y = _MARGIN_PX + place.real * kit.width, kit.height - place.imag * kit.width
        on_right = place.real > 0.5
        end = _MARGIN_PX + (right + 30 if on_right else left - 30), max(y, free_y[on_right])
        free_y[on_right] = end[1] + _LINE_PX
        pen.line([(x, y), end], _INK, 2)
        pen.ellipse((x - 6, y - 6, x + 6, y + 6), _INK)
        pen.text(end, f" {name} ", _INK, font, "lm" if on_right else "rm")
    return packed(ImageOps.scale(_trimmed(image), _SCALE))


def pegs() -> bytes:
    return _labelled(_made("ender-3", 4))


def blocks() -> bytes:
    return _labelled(_made("mearm"))


def fork() -> bytes:
    return _labelled(_made("ender-3", fork=True))


def placement_sheet() -> bytes:
    _made("mearm")
    pages = subprocess.check_output(["pdftotext", "kit/sheet.pdf", "-"]).split(b"\f")
    number = next(str(n) for n, text in enumerate(pages, 1) if text.startswith(b"The map"))
    one_page = "-png", "-r", "110", "-f", number, "-l", number
    return packed(
        _trimmed(opened(subprocess.check_output(["pdftoppm", *one_page, "kit/sheet.pdf"]))), 16
    )
