"""`hanoi panel` itself, on a served simulator that outlives it."""

import re
import signal
from contextlib import contextmanager

import pytest

from controller.cli.commands.panel import command
from controller.errors import InputError
from tests.support.panel import Client
from tests.support.process import PATIENCE_S, posix_only, served, started
from tests.support.rigs import FILES

RIG = FILES["grbl-gantry"]


@contextmanager
def running(*arguments):
    with started("panel", *arguments, "--no-open", "--listen", "127.0.0.1:0") as process:
        link = process.stdout.readline()
        port, token = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/\?token=(\S+)\n", link).groups()
        with Client(int(port), token) as client:
            yield process, client


@pytest.mark.slow
@posix_only
def test_a_game_outlives_panels_that_are_ended_and_killed():
    with served(RIG, "--pace", "10") as device:
        for number, disk, status in ((signal.SIGTERM, 2, 130), (signal.SIGKILL, 3, -9)):
            with running(RIG, "--port", device.port) as (process, client):
                client.send_to("resume" if client.state()["unfinished"] else "play", 202)
                with client.stalled_stream():
                    client.wait_for(
                        lambda now, disk=disk: (now["carrying"] or {}).get("disk") == disk
                    )
                    process.send_signal(number)
                    assert process.wait(PATIENCE_S) == status
                assert "Traceback" not in process.stderr.read()
        with running(RIG, "--port", device.port) as (process, client):
            assert client.state()["unfinished"]
            client.send_to("resume", 202)
            assert client.at_rest()["activity"] == "idle"
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE_S) == 0
        table = device.final_table()
    assert (table["position"]["C"], table["incidents"]) == ([3, 2, 1], [])


@pytest.mark.slow
@posix_only
def test_ctrl_c_ends_a_panel_that_has_only_just_given_its_link():
    with running("--dry-run") as (process, _):
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_S) == 0
        assert "Traceback" not in process.stderr.read()


@pytest.mark.parametrize("listen", ["8000", "127.0.0.1", ":80", "127.0.0.1:65536", "127.0.0.1:-1"])
def test_an_address_that_cannot_be_read_is_refused(listen):
    with pytest.raises(InputError, match="cannot read --listen"):
        command(dry_run=True, listen=listen, no_open=True)
