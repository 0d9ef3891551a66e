"""Samples from a multipart request. They stay in memory, and no part of a request is ever taken as a path."""

import asyncio
from collections.abc import AsyncGenerator

from fastapi import HTTPException, Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from livefuse.site.names import MAX_SOURCES

_PATIENCE = 60  # seconds for a whole body, so that a stalled client gives its place up

OPENAPI_BODY = {
    "requestBody": {
        "required": True,
        "description": "One file for each source, in a field named after it.",
        "content": {
            "multipart/form-data": {
                "schema": {
                    "type": "object",
                    "properties": {name: {"type": "string", "format": "binary"} for name in ("right-index", "face")},
                    "additionalProperties": {"type": "string", "format": "binary"},
                    "minProperties": 1,
                    "maxProperties": MAX_SOURCES,
                }
            }
        },
    }
}


async def read_samples(request: Request, limit: int) -> dict[str, bytes]:
    too_large = HTTPException(413, f"the body is larger than the limit of {limit >> 20} MiB", {"Connection": "close"})
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HTTPException(415, "send the samples as multipart/form-data, each in a field named after its source")

    async def chunks() -> AsyncGenerator[bytes, None]:
        size = 0
        async for chunk in request.stream():
            if (size := size + len(chunk)) > limit:
                raise too_large
            yield chunk

    parser = MultiPartParser(request.headers, chunks(), max_files=MAX_SOURCES, max_fields=MAX_SOURCES)
    parser.spool_max_size = limit + 1  # never to disk
    try:
        form = await asyncio.wait_for(parser.parse(), _PATIENCE)
    except (MultiPartException, ValueError, LookupError, ClientDisconnect) as error:
        raise HTTPException(400, f"the body is not multipart/form-data with up to {MAX_SOURCES} files") from error
    except TimeoutError as error:
        raise HTTPException(408, "the body took too long to arrive") from error
    samples = {source: await file.read() for source, file in form.multi_items() if isinstance(file, UploadFile)}
    if len(samples) != len(form.multi_items()):
        raise HTTPException(422, "every field must be a file, and no source may come twice")
    return samples
