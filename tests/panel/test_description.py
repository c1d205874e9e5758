"""The server against its own OpenAPI description, and the page's types that come from that."""

import re

import jsonschema
import pytest

from controller.views.text import QUIET_S
from tests import page_types
from tests.support.fuzzing import fuzz


def test_the_pages_types_are_those_of_the_models():
    fresh = page_types.typescript(page_types.description())
    assert page_types.FILE.read_text("utf-8") == fresh, "run: python -m tests.page_types"


def test_no_route_and_no_topic_is_untyped():
    description = page_types.description()
    for path, methods in description["paths"].items():
        for operation in methods.values():
            assert all("content" in reply for reply in operation["responses"].values()), path
    types = page_types.typescript(description)
    assert [line for line in types.splitlines() if re.search(r"\bany\b(?![\"-])", line)] == []
    # Two models of one name would be told apart by their modules.
    assert "controller__" not in types


def test_what_the_stream_sends_during_a_game_fits_its_description(panel):
    components = panel.get("/api/openapi.json").json()["components"]
    schema = {"$ref": "#/components/schemas/StreamMessage", "components": components}
    latest = {}
    with panel.events("?topics=true") as messages:
        panel.send_to("play", 202, disks=1)
        for message in messages:
            latest[message.get("name", message["type"])] = message
            if message.get("activity") == "idle" and "game-ended" in latest:
                break
    assert {"state", "move-began", "frame", "setup-steps"} < set(latest)
    for message in latest.values():
        jsonschema.Draft202012Validator(schema).validate(message)


@pytest.mark.slow
@pytest.mark.parametrize("tag", [None, "camera"])
def test_schemathesis_finds_no_fault(panel, tmp_path, tag):
    fuzz(panel, tmp_path, tag)
    panel.send_to("stop")
    panel.at_rest()
    panel.send_to("camera/choose", source="off")
    panel.send_to("reopen")
    panel.send_to("game/adjust", pace=1000)
    panel.send_to("play", 202, disks=1)
    panel.at_rest()
    assert panel.table() == {"C": [1]}


def test_the_page_shows_progress_as_soon_as_a_terminal_does(untouched):
    assert f'data-quiet-s="{QUIET_S}"' in untouched.get("/").text
