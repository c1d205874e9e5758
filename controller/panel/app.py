"""Builds the web application from the routes, the page and the middleware."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anyio.to_thread import current_default_thread_limiter
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from controller import __version__
from controller.errors import HanoiError
from controller.panel.http import limits
from controller.panel.http.address import Address
from controller.panel.http.auth import Access, for_guests, require_right
from controller.panel.http.events import Stream
from controller.panel.http.middleware import Middleware
from controller.panel.http.replies import Json, Refusal, refusal, refusal_for
from controller.panel.panel import Panel
from controller.panel.process_pool import ProcessPool
from controller.panel.progress import GameProgress
from controller.panel.routes import ROUTES
from controller.panel.worker import RobotWorker

# The schema is named here too, or FastAPI would give a refusal the media type of a route's picture.
_REFUSED = {
    "model": Refusal,
    "description": "Refused, with the cause in `error`",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}},
}


def build(worker: RobotWorker, address: Address, access: Access) -> tuple[Middleware, Panel]:
    """Builds the panel. Call it before `worker.open`, so that the routes see the first robot."""
    stream = Stream(worker, access)
    panel = Panel(worker, access, stream, address, GameProgress(worker), ProcessPool())

    async def rights(request: Request) -> None:
        require_right(access, request)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        current_default_thread_limiter().total_tokens = limits.THREADS
        pump = asyncio.create_task(panel.stream.pump())
        yield
        pump.cancel()
        panel.pool.close()

    app = FastAPI(
        title="hanoi-arm",
        version=__version__,
        openapi_url=None,
        lifespan=lifespan,
        dependencies=[Depends(rights)],
        default_response_class=Json,
        redirect_slashes=False,
        responses={"4XX": _REFUSED},
        exception_handlers=dict.fromkeys(
            (HanoiError, RequestValidationError, HTTPException), _refuse
        ),
    )
    for routes in ROUTES:
        app.include_router(routes(panel))

    @app.get("/api/openapi.json", summary="This description")
    @for_guests
    def description() -> Json:
        payload = app.openapi()
        payload["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return Json({**payload, "security": [{"token": []}]})

    return Middleware(app, access, address), panel


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, HanoiError):
        return refusal_for(error)
    if isinstance(error, HTTPException):
        reply = refusal(error.status_code, "request", error.detail)
        reply.headers.update(error.headers or {})
        return reply
    assert isinstance(error, RequestValidationError)
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return refusal(400, "input", "the body is no JSON")
    key = ".".join(map(str, first["loc"][1:])) or "the body"
    words = "no such key is known here" if first["type"] == "extra_forbidden" else first["msg"]
    return refusal(400, "input", f"{key:.60}: {words}")
