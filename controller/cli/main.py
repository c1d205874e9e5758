"""The `hanoi` command: finds the subcommand and turns errors into exit statuses."""

import io
import json
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from controller import __version__
from controller.cli.error_hints import explained
from controller.cli.quick_start import loading, skip_last_collection, tune_process
from controller.cli.terminal.console import is_closed_pipe, say, say_error, show, silence
from controller.errors import HanoiError

# Each command is a module in commands/ with a `command` function and an `EXAMPLES` text.
JOBS = {
    "Do it all in a browser": ("panel",),
    "Set up an arm": ("init", "ports", "firmware", "calibrate", "checkup"),
    "Set up the toy": ("fit", "toy", "teach", "verify", "check"),
    "Play": ("run", "play", "resume", "status"),
    "Add a camera, or run an exhibit": ("camera", "look", "exhibit"),
    "Teach a class, or try things with no arm": ("solve", "explain", "mark", "sim"),
    "Get help": ("manual", "report"),
}
COMMANDS = tuple(name for names in JOBS.values() for name in names)


class _CommandsByJob(TyperGroup):
    """Lists the commands under their jobs. Typer's own groups need rich, which is slow to load."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for job, names in JOBS.items():
            rows = [(name.ljust(width), self.commands[name].short_help) for name in names]
            with formatter.section(job):
                formatter.write_dl(rows)


def _print_version(wanted: bool) -> None:
    if wanted:
        show(f"hanoi-arm {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Make a toy robot arm solve a real Tower of Hanoi."""


def build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        cls=_CommandsByJob,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(epilog="Start with: hanoi run --dry-run")(_options)
    # Only the command in hand is imported, so that `hanoi solve` starts at once.
    for name in [name for name in COMMANDS if name in arguments[:1]] or COMMANDS:
        module = import_module(f"controller.cli.commands.{name}")
        examples = "".join(f"\n  {line}" for line in module.EXAMPLES.strip().splitlines())
        # \b keeps the help formatter from refilling the lines.
        epilog = f"\b\nExamples:{examples}"
        # Left to itself, the list of commands cuts a long summary short.
        summary = (module.command.__doc__ or "").partition("\n")[0]
        app.command(name, epilog=epilog, short_help=summary)(module.command)
    return app


def main() -> None:
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:
            # The caller has closed it.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    tune_process()
    status = _exit_status(sys.argv[1:])
    skip_last_collection()
    sys.exit(status)


def _exit_status(arguments: list[str]) -> int:
    """Typer's own loop would give a closed pipe the status of a failed device, and no JSON."""
    with loading():
        command = typer.main.get_command(build_app(arguments))
    try:
        try:
            with command.make_context("hanoi", [*arguments]) as context:
                command.invoke(context)
        finally:
            sys.stdout.flush()
    except typer.Exit as end:
        return end.exit_code
    except HanoiError as error:
        say_error(error)
        return _refused(arguments, explained(error), error.exit_status)
    except typer.TyperException as error:
        error.show()  # type: ignore[attr-defined]
        return _refused(arguments, error.format_message(), error.exit_code)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # A reader that has had enough is no error.
        if is_closed_pipe(error):
            silence(sys.stdout)
            return 0
        what = error.filename or "the output"
        text = f"{what}: {error.strerror or error}; check the disk and the permissions"
        say(f"error: {text}")
        if not error.filename:
            silence(sys.stdout)
        return _refused(arguments, text, 1)
    return 0


def _refused(arguments: list[str], why: str, status: int) -> int:
    if any(word.partition("=")[0] == "--json" for word in arguments):
        with suppress(OSError):
            show(json.dumps({"status": "failed", "error": why}))
    return status
