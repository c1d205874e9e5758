"""`hanoi panel`: the whole product in a browser."""

import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from controller.cli import options
from controller.cli.quick_start import loading
from controller.cli.terminal.console import say, show, warn
from controller.cli.terminal.signals import on_stop_signal
from controller.cli.terminal.streams import is_system_log
from controller.errors import InputError, StoppedError
from controller.system.keep_awake import kept_awake

if TYPE_CHECKING:
    from controller.panel.worker import RobotWorker

EXAMPLES = """
hanoi panel --dry-run                         try it all on a simulated arm
hanoi panel                                   set up your own arm
hanoi panel rig.yaml
hanoi panel rig.yaml --listen 0.0.0.0:8255    let a class's phones join
hanoi panel rig.yaml --exhibit --yes          run all day with nobody there
"""

EXPOSED = (
    "other computers can reach this panel, and nothing is encrypted. Whoever has the owner's link, "
    "or can listen in on this network, can move the arm and change the rig file. A guest's link "
    "lets them watch, stop the arm, and move when given the turn."
)


def command(
    rig_file: Annotated[
        Path | None, Argument(metavar="[RIG]", help="The rig file. Without one, Set-up makes it.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Begin on the simulator.")] = False,
    pace: Annotated[
        float, Option("--pace", metavar="X", help="The simulator's speed: 1 is real time.")
    ] = 1.0,
    port: options.Port = None,
    arm: options.Adapter = None,
    camera: options.Camera = None,
    listen: Annotated[
        str | None,
        Option("--listen", metavar="HOST:PORT", help="By default, this computer alone."),
    ] = None,
    no_open: Annotated[bool, Option("--no-open", help="Do not open the browser.")] = False,
    exhibit: Annotated[
        bool, Option("--exhibit", help="Play by itself, with a page for visitors.")
    ] = False,
    yes: Annotated[
        bool, Option("--yes", "-y", help="With --exhibit: begin with nobody pressing Start.")
    ] = False,
) -> None:
    """Set up, play and teach from a web page."""
    if exhibit:
        from controller.cli.exhibit import serve
        from controller.panel.exhibit_worker import ExhibitWorker

        attended = ExhibitWorker(rig_file, dry_run, port, options.checked_pace(pace), consent=yes)
        attended.camera, attended.adapter = camera, arm
        serve(attended, *host_and_port(listen), EXPOSED)
        return

    with loading():
        from controller.panel.worker import RobotWorker

    worker = RobotWorker(rig_file, dry_run, port, options.checked_pace(pace))
    worker.camera, worker.adapter = camera, arm
    open_panel(worker, listen, no_open)


def open_panel(worker: "RobotWorker", listen: str | None, no_open: bool, screen: str = "") -> None:
    """Serves until Ctrl-C.

    The link comes first, so that the browser starts while the server does. Its request waits.
    """
    with loading():
        from controller.panel.http import address
        from controller.panel.http.auth import Access

    listener, where = address.listen(*host_and_port(listen))
    access, server = Access(), None
    quitting = cut_short = False

    def on_signal() -> None:
        nonlocal quitting, cut_short
        quitting = True
        if server:
            cut_short |= worker.busy
            server.quit()

    with listener, on_stop_signal(on_signal), _awake_while_the_arm_works(worker):
        url = where.url(access.owner_token) + (screen and f"#{screen}")
        show(_kept_aside(url, where.port) if is_system_log(sys.stdout) else url)
        if not no_open:
            # A browser's own command may not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        with loading():
            from controller.panel.server import Server

            server = Server(worker, listener, where, access)
        if quitting:
            server.quit()
        for text in worker.warnings:
            warn(text)
        if worker.problem and worker.rig_file:
            warn(worker.problem.cause)
        if not where.loopback:
            warn(EXPOSED)
        say("The panel is at that link. Ctrl-C stops the arm and ends it.")
        server.run()
    if cut_short:
        say(f"error: {worker.last_error}" if worker.last_error else "Stopped.")
        raise Exit(1 if worker.last_error else StoppedError.exit_status)


def _kept_aside(url: str, port: int) -> str:
    """Others can read the system's log. Returns words that say where the link is instead."""
    from platformdirs import user_state_path

    file = user_state_path("hanoi-arm", appauthor=False, ensure_exists=True) / f"link-{port}.txt"
    file.touch(0o600)
    file.write_text(f"{url}\n", "utf-8")
    return f"The panel's link is in {file}"


@contextmanager
def _awake_while_the_arm_works(worker: "RobotWorker") -> Iterator[None]:
    from controller.events import Event, State

    working = False

    def follow(event: Event) -> None:
        nonlocal working
        if isinstance(event, State) and working != (not (event.at_rest or worker.practice)):
            working = not working
            awake.enter_context(kept_awake()) if working else awake.close()

    with ExitStack() as awake:
        worker.listeners.add(follow)
        yield


def host_and_port(listen: str | None) -> tuple[str, int | None]:
    if listen is None:
        return "127.0.0.1", None
    host, _, port = listen.strip().rpartition(":")
    if not host or not (port.isdecimal() and len(port) < 6 and int(port) < 65536):
        raise InputError(
            f"cannot read --listen {listen}: write 127.0.0.1:8255 for this computer alone, or "
            "0.0.0.0:8255 for its networks too"
        )
    return host.removeprefix("[").removesuffix("]"), int(port)
