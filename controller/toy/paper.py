"""Pages that are drawn in millimetres, from the bottom left, and print alike on A4 and Letter."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from PIL import Image
from reportlab import rl_config
from reportlab.lib.units import mm
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfgen.canvas import Canvas

# As wide as A4 and as high as Letter, so that neither has a reason to shrink it.
PAGE_MM = (210.0, 279.4)
LEFT_MM, BOTTOM_MM = 12.0, 28.0
WIDTH_MM, HEIGHT_MM = 186.0, 218.0
"""Of the space between a page's heading and its ruler."""
TOP_MM = BOTTOM_MM + HEIGHT_MM

_FONT, _BOLD = "Helvetica", "Helvetica-Bold"
_TEXT_MM = 3.5
_LINE_MM = 4.8

# A file that is all ASCII would be larger, and slow to write.
rl_config.useA85 = 0


class Paper:
    def __init__(self, title: str) -> None:
        self._file = io.BytesIO()
        size = PAGE_MM[0] * mm, PAGE_MM[1] * mm
        # The same toy gives the same bytes, with no date in them.
        self._canvas = Canvas(self._file, pagesize=size, invariant=True)
        self._canvas.setTitle(title)
        self._canvas.setViewerPreference("PrintScaling", "None")
        self._begun = False
        self._define_ruler()

    def page(self, heading: str, note: str = "") -> None:
        if self._begun:
            self._canvas.showPage()
        self._begun = True
        self._canvas.scale(mm, mm)
        self.text(complex(LEFT_MM, TOP_MM + 16), heading, size_mm=5.5, bold=True)
        self.paragraph(TOP_MM + 9.5, note)
        self._canvas.doForm("ruler")

    def _define_ruler(self) -> None:
        self._canvas.beginForm("ruler")
        start = complex(LEFT_MM, 14)
        self.line(start, start + 100)
        for tick in range(101):
            self.line(start + tick, start + tick + (4j if tick % 10 == 0 else 1.5j))
            if tick % 10 == 0:
                self.text(start + tick + 5j, str(tick), size_mm=2.5, centred=True)
        self.text(start + 106 + 4j, "This ruler must measure 100 mm.", size_mm=3)
        self.text(start + 106, "If it does not, print at 100% (actual size).", size_mm=3)
        self._canvas.endForm()

    def finish(self) -> bytes:
        self._canvas.save()
        return self._file.getvalue()

    def text(
        self,
        at: complex,
        text: str,
        size_mm: float = _TEXT_MM,
        bold: bool = False,
        centred: bool = False,
    ) -> None:
        self._canvas.setFont(_BOLD if bold else _FONT, size_mm)
        draw = self._canvas.drawCentredString if centred else self._canvas.drawString
        draw(at.real, at.imag, text)

    def paragraph(self, y: float, text: str, indent_mm: float = 0.0) -> float:
        """Returns the height of the next line."""
        for line in simpleSplit(text, _FONT, _TEXT_MM, WIDTH_MM - indent_mm):
            self.text(complex(LEFT_MM + indent_mm, y), line)
            y -= _LINE_MM
        return y

    def image(self, image: Image.Image, corner: complex, size: complex) -> None:
        self._canvas.drawImage(ImageReader(image), corner.real, corner.imag, size.real, size.imag)

    def line(self, *points: complex, faint: bool = False) -> None:
        self._pen(faint)
        path = self._canvas.beginPath()
        path.moveTo(points[0].real, points[0].imag)
        for point in points[1:]:
            path.lineTo(point.real, point.imag)
        self._canvas.drawPath(path)

    def polygon(self, points: Iterable[complex], faint: bool = False) -> None:
        first, *rest = points
        self.line(first, *rest, first, faint=faint)

    def box(self, corner: complex, size: complex) -> None:
        self.polygon(corner + step for step in (0, size.real, size, size.imag * 1j))

    def circle(self, centre: complex, diameter_mm: float, faint: bool = False) -> None:
        self._pen(faint)
        self._canvas.circle(centre.real, centre.imag, diameter_mm / 2)

    def cross(self, centre: complex, arm_mm: float = 2.0) -> None:
        for way in (arm_mm, arm_mm * 1j):
            self.line(centre - way, centre + way)

    @contextmanager
    def window(self, corner: complex) -> Iterator[None]:
        """The page's space shows the part of a larger drawing that begins at `corner`."""
        self.box(complex(LEFT_MM, BOTTOM_MM), complex(WIDTH_MM, HEIGHT_MM))
        self._canvas.saveState()
        frame = self._canvas.beginPath()
        frame.rect(LEFT_MM, BOTTOM_MM, WIDTH_MM, HEIGHT_MM)
        self._canvas.clipPath(frame, stroke=0)
        self._canvas.translate(LEFT_MM - corner.real, BOTTOM_MM - corner.imag)
        yield
        self._canvas.restoreState()

    def _pen(self, faint: bool) -> None:
        self._canvas.setLineWidth(0.2)
        self._canvas.setStrokeGray(0.5 if faint else 0)
        self._canvas.setDash([1.2, 1] if faint else [])
