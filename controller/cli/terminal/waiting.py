"""Shows on the terminal that long work is going on, and how far it has got."""

import os
import sys
import threading
from contextlib import ExitStack, suppress
from typing import Self

from controller.views.text import QUIET_S, printable


class Waiting:
    """Draws one line on standard error, if that is a terminal, and removes it at the end.

    Meanwhile `say` and `warn` print above the line. Results must wait until the end.
    """

    def __init__(self, words: str) -> None:
        self.words = words
        """What is being done. It may be changed at any time."""
        self._timer = threading.Timer(QUIET_S, self._draw)
        self._drawn = ExitStack()

    def __enter__(self) -> Self:
        if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def end(self) -> None:
        self._timer.cancel()
        if self._timer.is_alive():
            self._timer.join()
        with suppress(OSError):
            self._drawn.close()

    def _draw(self) -> None:
        # Imported late, so that short work does not wait for rich to load.
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        console, spinner = Console(stderr=True), Spinner("line")

        def line() -> Spinner:
            spinner.update(text=Text(printable(self.words)))
            return spinner

        live = Live(console=console, get_renderable=line, transient=True, redirect_stdout=False)
        with suppress(OSError):
            self._drawn.enter_context(live)
