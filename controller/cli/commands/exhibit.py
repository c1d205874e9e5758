"""`hanoi exhibit`: write an exhibit's installation, print its links, or show its screen."""

import json
import os
import socket
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from controller.camera.sources import is_secret
from controller.cli import options
from controller.cli.commands.panel import EXPOSED, host_and_port
from controller.cli.suggest import Way, command_line
from controller.cli.terminal.console import confirm, say, show, warn
from controller.errors import HanoiError, InputError, StoppedError
from controller.rig.model import Rig
from controller.workflows.rigs.load import read_rig

if TYPE_CHECKING:
    from controller.exhibit.install.choices import Choices
    from controller.exhibit.install.plan import InstallStep
    from controller.exhibit.links import ExhibitLinks
    from controller.panel.http.address import Address

EXAMPLES = """
hanoi exhibit rig.yaml            write the installation, and show what it would change
hanoi exhibit rig.yaml --apply    make those changes too
hanoi exhibit rig.yaml --links    print the staff's link and the visitors'
"""

_THIS_COMPUTER, _FOR_PHONES = "127.0.0.1:8255", "0.0.0.0:8255"


class KeptOption(StrEnum):
    LISTEN = "listen"
    PORT = "port"
    ARM = "arm"
    OWN_CLOCK = "own-clock"


def command(
    rig_file: options.RigFile,
    apply: Annotated[bool, Option("--apply", help="Also change this computer, as shown.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="With --apply: do not ask first.")] = False,
    listen: Annotated[
        str | None,
        Option("--listen", metavar="HOST:PORT", help=f"Give {_FOR_PHONES} to let phones in."),
    ] = None,
    port: options.Port = None,
    arm: options.Adapter = None,
    own_clock: Annotated[
        bool, Option("--own-clock", help="Do not wait for the network's time at power-on.")
    ] = False,
    forget: Annotated[
        list[KeptOption] | None,
        Option("--forget", metavar="OPTION", help="Undo a kept listen, port, arm or own-clock."),
    ] = None,
    links: Annotated[bool, Option("--links", help="Only print the links.")] = False,
    kiosk: Annotated[bool, Option("--kiosk", help="Only show the visitors' screen.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="With --links or --kiosk: of the simulated exhibit.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Install an exhibit: its service, its screen and a card for attendants."""
    from controller.exhibit.folders import folders_for
    from controller.exhibit.install.choices import Choices, choices_in
    from controller.exhibit.install.kiosk import show_kiosk
    from controller.exhibit.links import links_in

    if apply + links + kiosk > 1:
        raise InputError("give only one of --apply, --links and --kiosk")
    if (links or kiosk) and (port or arm or own_clock or forget):
        raise InputError("to change the installation, leave out --links or --kiosk")
    if dry_run and not (links or kiosk):
        raise InputError("without --apply nothing is changed, so leave --dry-run out")
    if os.environ.get("SUDO_USER") and os.environ.get("USER") == "root":
        raise InputError(
            "the exhibit would run as root, and not find your journal",
            remedy="give this command without sudo. It asks for your password where it must",
        )
    rig = read_rig(rig_file, warn)
    folder = folders_for(rig, dry_run).own
    kept = links_in(folder)
    if kiosk:
        return show_kiosk(_address(listen, kept).url(kept.invitation), say)
    if links:
        return _show_links(_address(listen, kept), kept, as_json)
    given = Choices(listen=listen, port=port or None, arm=arm, own_clock=own_clock)
    forgotten = [option.name.lower() for option in forget or ()]
    choices = choices_in(folder / "install").changed(given, forgotten, rig)
    # A try-out on loopback or on a port of its own must not decide where the service listens.
    where = _address(choices.listen or _THIS_COMPUTER, kept)
    if not where.port:
        raise InputError("a card needs a port that stays the same: give one such as 8255")
    steps = _write(rig, folder, where, kept, choices, as_json)
    links_in(folder, (where.host, where.port))
    if apply:
        return _apply(steps, yes)
    return say(
        f"Nothing outside {folder} has been changed. To make these changes, give the same command "
        "with --apply."
    )


def _tell_choices(choices: "Choices") -> None:
    port = "PORT" if choices.port and is_secret(choices.port) else choices.port
    words = ["--listen", choices.listen] if choices.listen else []
    if words := [*words, *Way(port, choices.arm).words, *["--own-clock"] * choices.own_clock]:
        undo = f"--forget {words[0].removeprefix('--')}"
        say(f"These options are kept for next time: {command_line(*words)}")
        say(f"To undo one, name it as in {undo}.")


def _address(listen: str | None, kept: "ExhibitLinks") -> "Address":
    from controller.panel.http.address import USUAL_PORT, Address

    host, port = kept.listen if kept.listen and not listen else host_and_port(listen)
    try:
        found = socket.getaddrinfo(host, None)
    except (OSError, UnicodeError):
        raise InputError(
            f"cannot listen on {host}: give one of this computer's addresses"
        ) from None
    ip = min(found, key=lambda one: one[0] != socket.AF_INET)[4][0]
    return Address(host, str(ip), USUAL_PORT if port is None else port)


def _staff_link(where: "Address", kept: "ExhibitLinks") -> str:
    return [*where.urls_for_others(kept.owner_token), where.url(kept.owner_token)][0]


def _show_links(where: "Address", kept: "ExhibitLinks", as_json: bool) -> None:
    found = {"staff": _staff_link(where, kept), "visitors": where.url(kept.invitation)}
    lines = [f"{who + ':':<10}{link}" for who, link in found.items()]
    show(json.dumps({"status": "ok", **found}) if as_json else "\n".join(lines))


def _write(
    rig: Rig,
    folder: Path,
    where: "Address",
    kept: "ExhibitLinks",
    choices: "Choices",
    as_json: bool,
) -> "list[InstallStep]":
    from controller.exhibit.install.card import card
    from controller.exhibit.install.choices import CHOICES_FILE
    from controller.exhibit.install.kiosk import find_browser
    from controller.exhibit.install.plan import installation
    from controller.exhibit.notify import Notifier
    from controller.rig.exhibit_texts import texts_with
    from controller.system.output import write_new_files

    assert rig.file
    Notifier(rig)
    folder /= "install"
    listen = f"{f'[{where.host}]' if ':' in where.host else where.host}:{where.port}"
    way = Way(choices.port, choices.adapter(rig.file.parent))
    files, steps = installation(rig.file, folder, listen, way.words, not choices.own_clock)
    on_the_network = bool(where.urls_for_others(""))
    title = texts_with(rig.exhibit.texts)["title"]
    how = f"with --listen {_FOR_PHONES}" if where.loopback else "once its computer is in a network"
    for_phones = None if on_the_network else f"install the exhibit again {how}"
    files["card.html"] = card(title, _staff_link(where, kept), for_phones).encode()
    record = {CHOICES_FILE: choices.model_dump_json().encode()}
    written = write_new_files(folder, {**files, **record}, overwrite=True)
    (folder / "card.html").chmod(0o600)
    try:
        find_browser()
    except InputError as error:
        warn(str(error))
    if not where.loopback:
        warn(
            EXPOSED
            if on_the_network
            else "this computer is in no network, so no phone can use the card"
        )
    else:
        say(f"Only this computer can open the card's link. For phones, add --listen {_FOR_PHONES}.")
    _tell_choices(choices)
    commands = [command_line(*step.command) for step in steps]
    if as_json:
        show(json.dumps({"status": "ok", "files": list(map(str, written)), "commands": commands}))
        return steps
    show(f"Wrote {', '.join(files)} in {folder}. Print card.html for the attendants.\n")
    show("To install it:")
    for number, (step, line) in enumerate(zip(steps, commands, strict=True), start=1):
        show(f"{number:>2}. {step.purpose}:\n      {line}")
    if any(b"time-wait-sync" in data for data in files.values()):
        show("At power-on it waits for the network's time. With no network, add --own-clock.")
    return steps


def _apply(steps: "list[InstallStep]", yes: bool) -> None:
    from controller.exhibit.install.plan import take_step

    if not (yes or confirm("Make these changes?", "add --yes")):
        raise StoppedError("the computer was left as it is")
    for number, step in enumerate(steps, start=1):
        if not take_step(step):
            failed = f"step {number} failed ({command_line(*step.command)})"
            if step.needed:
                raise HanoiError(failed, remedy="see to what it printed, and give this again")
            warn(failed)
    say("Installed. Restart the computer once, to see that it all comes up by itself.")
