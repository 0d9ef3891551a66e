"""Reading and writing whole files, with errors that name them."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from livefuse.errors import InputError, LimitError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def naming(path: PathLike, action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be {action}: {error.strerror or error}") from error


@contextmanager
def locked(path: PathLike) -> Iterator[None]:
    """Keep other livefuse processes from changing a file between reading and rewriting it."""
    from filelock import FileLock

    with naming(path, "written"):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(Path(path).with_name(f".{Path(path).name}.lock"))
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def read_file(path: PathLike, *, limit: int) -> bytes:
    """The content of a file or pipe of at most `limit` bytes."""
    with naming(path, "read"), Path(path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        content = file.read(size or limit + 1) if size <= limit else b""  # a pipe has no size
    if max(size, len(content)) > limit:
        raise LimitError(f"{path}: larger than the limit of {limit >> 20} MiB")
    return content


def write_file(path: PathLike, content: bytes, *, private: bool = False) -> None:
    """Replace a file in one step, so that it is whole or as it was. A private file is readable by its owner alone."""
    target = Path(path).resolve()
    draft = target.parent / f".{target.name}.{secrets.token_hex(4)}"
    with naming(path, "written"):
        if target.exists() and not target.is_file():  # renaming over a device or a folder would destroy it
            raise InputError(f"{path}: cannot be written: not an ordinary file")
        mode = 0o600 if private else target.stat().st_mode & 0o777 if target.exists() else 0o666
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
