"""The application: its routes, its page, and how errors become statuses."""

import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

import livefuse
from livefuse import errors
from livefuse.server import monitoring
from livefuse.server.options import ServiceOptions
from livefuse.server.routes import router
from livefuse.server.service import Service
from livefuse.site.warming import warm_up

_STATIC = Path(__file__).parent / "static"
_STATUSES = {  # the first that fits
    errors.LimitError: 413,
    errors.InputError: 422,
    errors.UnusableSampleError: 422,
    errors.RefusedSampleError: 422,
    errors.UnknownPersonError: 404,
    errors.StorageError: 503,
    errors.SiteError: 409,
}
_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; img-src 'self' blob:; media-src blob:; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]

logger = logging.getLogger(__name__)


def create_app(options: ServiceOptions) -> FastAPI:
    service = Service(options)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await service.run(lambda: warm_up(service.site))
        yield
        service.close()

    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(title="livefuse", version=livefuse.__version__, lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.service = service
    app.include_router(router)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_api_route("/", lambda: FileResponse(_STATIC / "index.html"), include_in_schema=False)
    app.add_exception_handler(errors.LivefuseError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse_parameters)
    app.add_middleware(_Observed)
    return app


async def _refuse(_request: Request, error: Exception) -> JSONResponse:
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 503)
    if status != 503:
        return JSONResponse({"detail": str(error).encode(errors="replace").decode()}, status)
    logger.error("%s", error)  # it names the server's files, so it is not for the client
    return JSONResponse({"detail": "the site is out of order; see the server's log"}, 503, {"Retry-After": "5"})


async def _refuse_parameters(_request: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, RequestValidationError)
    return JSONResponse({"detail": "; ".join(f"{own['loc'][-1]}: {own['msg']}" for own in error.errors())}, 422)


class _Observed:
    """Times each request, and adds the headers that every answer carries."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = time.perf_counter()

        async def observed(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
                route = getattr(scope.get("route"), "name", None) or "other"
                monitoring.REQUESTS.labels(route, message["status"]).observe(time.perf_counter() - start)
            await send(message)

        await self.app(scope, receive, observed)
