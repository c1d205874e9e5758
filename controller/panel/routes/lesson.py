"""These routes give the explanation of the classic solution, and the guests' QR code."""

import io
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from controller.errors import HanoiError, InputError
from controller.panel.http.models import Record, Reply
from controller.panel.http.replies import sends
from controller.panel.panel import Panel
from controller.puzzle.position import Position
from controller.puzzle.transfer import Transfer
from controller.views.picture.shapes import PictureScene
from controller.views.replay.listed import MOST_DISKS, toy_scene
from controller.views.terminal.explain import Explanation, explanation_data
from controller.workflows.rigs.pace import arm_pace

# Every move of five disks has its own row.
_DEPTH = 4


class ExplanationReply(Reply):
    explanation: Record[Explanation]
    scene: Record[PictureScene]
    obstacle: Annotated[str | None, Field(description="Why the arm cannot step through it.")]


def routes(panel: Panel) -> APIRouter:
    router, worker = APIRouter(prefix="/api/classroom", tags=["classroom"]), panel.worker

    @router.get("/explanation", summary="Why the solution works, on the rig's pegs")
    def explanation(disks: Annotated[int, Query(ge=1, le=MOST_DISKS)]) -> ExplanationReply:
        pegs, pace = ["A", "B", "C"], None
        obstacle: str | None = "there is no arm"
        # A rig that is missing, or cannot play, takes away only the arm's time.
        with suppress(HanoiError):
            rig = worker.robot.rig
            pegs = list(rig.pegs)
            obstacle = f"the toy has only {rig.toy.disks} disks" if disks > rig.toy.disks else None
            pace = arm_pace(rig, disks)
        game = Transfer(range(1, disks + 1), pegs[0], pegs[-1], (pegs[1],))
        data = explanation_data(game, _DEPTH, pace)
        scene = toy_scene(Position.from_dict(data.key))
        return ExplanationReply(explanation=data, scene=scene, obstacle=obstacle)

    @router.get(
        "/qr",
        summary="The guests' link on one of this computer's networks, as a QR code",
        **sends("image/svg+xml"),
    )
    async def qr(network: Annotated[int, Query(ge=0)] = 0) -> Response:
        urls = panel.address.urls_for_others(panel.access.invitation)
        if network >= len(urls):
            raise InputError("the panel does not listen on such a network", code="missing")
        import segno

        picture = io.BytesIO()
        # Dark on white in a dark theme too: not every phone reads the reverse.
        segno.make_qr(urls[network], error="m").save(picture, "svg", light="#fff", omitsize=True)
        return Response(picture.getvalue(), media_type="image/svg+xml")

    return router
