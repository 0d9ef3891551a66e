"""The calls."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import cv2
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse

from livefuse.errors import SiteError
from livefuse.io.images import find_images
from livefuse.io.video import read_frames
from livefuse.parallel import parallel_map
from livefuse.server import monitoring
from livefuse.server.answers import Answer, Liveness, PersonRow, Problem, bare_answer, full_answer
from livefuse.server.service import Admin, Caller, Door, IdempotencyKey, Monitor
from livefuse.server.uploads import OPENAPI_BODY
from livefuse.site.decision import Decision, Enrolment
from livefuse.site.names import person_name, trait_of
from livefuse.site.probes import by_source
from livefuse.site.store import Event
from livefuse.traits import AnySample

router = APIRouter(
    responses={status: {"model": Problem} for status in (400, 401, 403, 404, 408, 409, 413, 415, 422, 503)}
)
Limit = Annotated[int, Query(ge=1, le=1000)]
_PREVIEW_SIDE = 400


@router.post(
    "/people/{person:path}/verify", response_model=Answer, response_model_exclude_none=True, openapi_extra=OPENAPI_BODY
)
async def verify(person: str, caller: Door, idempotency_key: IdempotencyKey = None) -> Any:
    """Is this the enrolled person, present and alive? Open the door only on status 200 with `accepted` true."""

    def work(samples: Mapping[str, bytes]) -> Answer:
        return _answer(caller, caller.site.verify(person, samples, guard=caller.guards.on_verify), identified=False)

    return await caller.with_samples(work, idempotency_key, person_name(person))


@router.post("/identify", response_model=Answer, response_model_exclude_none=True, openapi_extra=OPENAPI_BODY)
async def identify(caller: Door, idempotency_key: IdempotencyKey = None) -> Any:
    """Who is this? The source `finger` stands for any finger."""

    def work(samples: Mapping[str, bytes]) -> Answer:
        return _answer(caller, caller.site.identify(samples, guard=caller.guards.on_identify), identified=True)

    return await caller.with_samples(work, idempotency_key)


@router.post("/people/{person:path}/enroll", status_code=201, response_model=Enrolment, openapi_extra=OPENAPI_BODY)
async def enroll(
    person: str,
    caller: Admin,
    attended: bool = False,
    existing: Literal["refuse", "replace", "add"] = "refuse",
    idempotency_key: IdempotencyKey = None,
) -> Any:
    """Enrol a person, or more sources for one: all of the samples or none."""
    return await caller.with_samples(
        lambda samples: caller.site.enroll(person, samples, attended=attended, existing=existing),
        idempotency_key,
        person_name(person),
    )


@router.post("/liveness", response_model=dict[str, Liveness], openapi_extra=OPENAPI_BODY)
async def liveness(caller: Admin) -> Any:
    """Judge samples without matching them."""

    def judge(source: str, sample: AnySample) -> dict[str, Any]:
        if (detector := caller.site.configuration().detector(trait_of(source))) is None:
            raise SiteError("this site does not check liveness")
        return vars(detector.score(sample))

    def work(samples: Mapping[str, bytes]) -> dict[str, Any]:
        named = by_source(samples)
        return dict(zip(named, parallel_map(lambda source: judge(source, named[source]), named), strict=True))

    return await caller.with_samples(work)


@router.get("/people", response_model=list[PersonRow])
def people(caller: Admin, after: str | None = None, limit: Limit = 100) -> Any:
    """A page of people, in order of name, from after the one given."""
    return caller.site.people(after=person_name(after) if after else "", limit=limit)


@router.delete("/people/{person:path}", status_code=204)
def forget(person: str, caller: Admin) -> None:
    """Remove a person and their templates."""
    caller.site.forget(person)


@router.get("/audit")
def audit(
    caller: Admin,
    person: str | None = None,
    before: Annotated[int | None, Query(ge=0, le=2**53)] = None,
    limit: Limit = 100,
) -> list[Event]:
    """The latest events, newest first; or those before the one with that id."""
    return caller.site.audit(person=person, before=before, limit=limit)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(_caller: Monitor) -> Response:
    """Counts and latencies for Prometheus."""
    return Response(monitoring.exposition(), media_type="text/plain; version=0.0.4")


@router.get("/health")
async def health() -> dict[str, str]:
    """The process is up."""
    return {"status": "ok"}


@router.get("/health/ready")
def ready(request: Request) -> dict[str, str]:
    """The kernels are warm and the database answers."""
    request.app.state.service.site.configuration()
    return {"status": "ready"}


@router.post("/preview", include_in_schema=False)
async def preview(caller: Admin) -> Response:
    """For the page: a sample that browsers cannot show, such as a TIFF or a clip, as a small PNG."""

    def work(samples: Mapping[str, bytes]) -> bytes:
        pixels = next(read_frames(next(iter(by_source(samples).values())))).picture().pixels
        size = [max(1, side * _PREVIEW_SIDE // max(pixels.shape)) for side in pixels.shape[::-1]]
        return bytes(cv2.imencode(".png", cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))[1])

    return Response(await caller.with_samples(work), media_type="image/png")


@router.get("/demo/samples", include_in_schema=False)
def demo_samples(caller: Admin) -> list[str]:
    return [path.stem for path in _demo_files(caller)]


@router.get("/demo/samples/{number}", include_in_schema=False)
def demo_sample(number: int, caller: Admin) -> FileResponse:
    if not 0 <= number < len(files := _demo_files(caller)):
        raise HTTPException(404, "no such sample")
    return FileResponse(files[number])


def _demo_files(caller: Caller) -> list[Path]:
    return find_images(folder) if (folder := caller.service.options.samples) else []


def _answer(caller: Caller, decision: Decision, *, identified: bool) -> Answer:
    monitoring.DECISIONS.labels(decision.outcome).inc()
    return full_answer(decision) if caller.key.role == "admin" else bare_answer(decision, identified=identified)
