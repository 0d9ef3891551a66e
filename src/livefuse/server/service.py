"""What every request goes through: its key, a place among the work in progress, and a thread."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Header, HTTPException, Request
from fastapi.encoders import jsonable_encoder
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from livefuse.parallel import thread_count
from livefuse.server.options import ServiceOptions
from livefuse.server.uploads import read_samples
from livefuse.site.api_keys import ApiKey, find_key
from livefuse.site.guards import Guards
from livefuse.site.idempotency import once
from livefuse.site.site import Site

Result = TypeVar("Result")
_bearer = HTTPBearer(auto_error=False, description="A key from livefuse keys create.")


class Service:
    def __init__(self, options: ServiceOptions) -> None:
        self.options = options
        self.site = Site(
            options.site, key_file=options.key_file, face_engine=options.face_engine, face_models=options.face_models
        )
        self.in_progress = 0
        self._threads = ThreadPoolExecutor(
            thread_count() + 1, "request"
        )  # one more, for while another waits on the disk

    @asynccontextmanager
    async def admitted(self) -> AsyncIterator[None]:
        if self.in_progress >= self.options.max_requests:
            raise HTTPException(503, "too much work is in progress; try again shortly", {"Retry-After": "1"})
        self.in_progress += 1
        try:
            yield
        finally:
            self.in_progress -= 1

    async def run(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    def close(self) -> None:
        self._threads.shutdown()
        self.site.close()


@dataclass(frozen=True)
class Caller:
    """A request whose key has been checked."""

    request: Request
    service: Service
    key: ApiKey

    @property
    def site(self) -> Site:
        return self.service.site.acting_as(f"key:{self.key.name}")

    @property
    def guards(self) -> Guards:
        return Guards(self.service.site, self.key.name, self.service.options.lockout, self.service.options.replays)

    async def with_samples(
        self, work: Callable[[Mapping[str, bytes]], Any], idempotency_key: str | None = None, person: str | None = None
    ) -> Any:
        async with self.service.admitted():
            samples = await read_samples(self.request, self.service.options.max_body)
            if idempotency_key is None:
                return await self.service.run(lambda: work(samples))
            asked = [
                self.request.url.path,
                self.request.url.query,
                sorted((name, hashlib.sha256(own).digest()) for name, own in samples.items()),
            ]
            claim = self.key.name, idempotency_key, hashlib.sha256(repr(asked).encode()).hexdigest(), person
            return await self.service.run(
                lambda: once(self.site.storage.database, *claim, lambda: jsonable_encoder(work(samples)))
            )


def _with_role(*roles: str) -> Any:
    def check(
        request: Request, credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
    ) -> Caller:
        service: Service = request.app.state.service
        key = find_key(service.site, credentials.credentials) if credentials else None
        if key is None:
            raise HTTPException(401, "send an API key as: Authorization: Bearer KEY", {"WWW-Authenticate": "Bearer"})
        if key.role not in roles:
            raise HTTPException(403, f"a {key.role} key may not do this")
        return Caller(request, service, key)

    return Depends(check)


Admin = Annotated[Caller, _with_role("admin")]
Door = Annotated[Caller, _with_role("admin", "verify")]
Monitor = Annotated[Caller, _with_role("admin", "monitor")]
IdempotencyKey = Annotated[
    str | None,
    Header(pattern=r"^[!-~]{1,200}$", description="Resend a request under the same key to get the same answer."),
]
