"""Serves the page's own files, and tells its shell about the rig."""

from pathlib import Path

from fastapi import APIRouter, Response

from controller import views
from controller.errors import InputError
from controller.panel.error_hints import explained
from controller.panel.http.auth import for_guests
from controller.panel.http.models import Reply
from controller.panel.panel import Panel
from controller.views.text import QUIET_S

_FOLDERS = {
    "": Path(__file__).parents[1] / "static",
    "picture/": Path(views.__file__).parent / "picture",
}
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}


class RigInUse(Reply):
    name: str | None
    practice: bool
    ready: bool


class RigTrouble(Reply):
    problem: str | None
    warnings: list[str]


class Health(Reply):
    ok: bool


class ExhibitHealth(Health):
    exhibit: str


def routes(panel: Panel) -> APIRouter:
    router, worker = APIRouter(), panel.worker
    # A request picks from this table, and so never names a file.
    files = {
        prefix + path.relative_to(folder).as_posix(): (path.read_bytes(), _TYPES[path.suffix])
        for prefix, folder in _FOLDERS.items()
        for path in folder.rglob("*")
        if path.suffix in _TYPES
    }
    page, kind = files["index.html"]
    files["index.html"] = page.replace(b"$quiet_s", str(QUIET_S).encode()), kind

    def about() -> RigInUse:
        name = worker.rig_file.name if worker.rig_file else None
        return RigInUse(name=name, practice=worker.practice, ready=worker.has_robot)

    def trouble() -> RigTrouble:
        problem = explained(worker.problem) if worker.problem else None
        return RigTrouble(problem=problem, warnings=worker.warnings)

    panel.stream.share("rig", about, guests=True)
    panel.stream.share("trouble", trouble)

    @router.get("/", include_in_schema=False)
    @for_guests
    async def index() -> Response:
        return await static("index.html")

    @router.get("/static/{name:path}", include_in_schema=False)
    @for_guests
    async def static(name: str) -> Response:
        if name not in files:
            raise InputError("the page has no such file", code="missing")
        return Response(files[name][0], media_type=files[name][1])

    @router.get(
        "/api/health",
        summary="Needs no token",
        openapi_extra={"security": []},
        responses={503: {"model": ExhibitHealth, "description": "An exhibit needs the staff"}},
    )
    @for_guests
    async def health(response: Response) -> Health | ExhibitHealth:
        facts = worker.health()
        response.status_code = 200 if facts["ok"] else 503
        return (ExhibitHealth if "exhibit" in facts else Health).model_validate(facts)

    @router.post("/api/reopen", summary="Read the rig file again, and close the port")
    async def reopen() -> RigTrouble:
        await worker.run(worker.reopen)
        return trouble()

    return router
