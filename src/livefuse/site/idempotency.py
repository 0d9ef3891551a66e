"""Answering a resent request as before, without doing it again."""

import json
import time
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from livefuse.errors import SiteError
from livefuse.site.database import Database
from livefuse.site.schema import answers

KEPT_SECONDS = 120  # short, since for this long a copy of the whole request gets the same accept
_PATIENCE = 10


def once(
    database: Database, api_key: str, idempotency_key: str, request: str, person: str | None, work: Callable[[], Any]
) -> Any:
    """Do `work`, whose result is JSON, unless this key has been used. `request` is a digest of what was asked."""
    claim = {"api_key": api_key, "idempotency_key": idempotency_key, "request": request, "person": person}
    row = answers.c.api_key == api_key, answers.c.idempotency_key == idempotency_key
    deadline = time.monotonic() + _PATIENCE
    while True:
        with database.writing() as connection:
            connection.execute(answers.delete().where(answers.c.time < time.time() - KEPT_SECONDS))
            if database.insert_new(connection, answers, claim | {"time": time.time()}):
                break
            earlier = connection.execute(sa.select(answers.c.request, answers.c.answer).where(*row)).first()
        if earlier and earlier.request != request:
            raise SiteError("this idempotency key was used for a different request")
        if earlier and earlier.answer:
            return json.loads(earlier.answer)
        if time.monotonic() > deadline:
            raise SiteError("the first request with this idempotency key has not finished")
        time.sleep(0.05)
    answer = None
    try:
        answer = work()
        return answer
    finally:
        with database.writing() as connection:
            connection.execute(
                (answers.delete() if answer is None else answers.update().values(answer=json.dumps(answer))).where(*row)
            )
