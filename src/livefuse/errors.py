"""Everything that livefuse raises on purpose derives from `LivefuseError`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class LivefuseError(Exception):
    """The root of livefuse's exceptions. The message is written for the user."""


class InputError(LivefuseError, ValueError):
    """A file, array or option cannot be used as given."""


class LimitError(InputError):
    """Input is past one of the stated limits on its size."""


class UnusableSampleError(LivefuseError):
    """A picture was read, but holds no fingerprint that can be judged."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)
        self.name = name
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


class SiteError(LivefuseError):
    """A site cannot do what was asked of it."""


class UnknownPersonError(SiteError):
    """Nobody of that name is enrolled."""


class UnknownSourceError(SiteError):
    """A sample was given for a source that the person has not enrolled."""


class RefusedSampleError(SiteError):
    """A sample is not fit to be enrolled."""


class StorageError(SiteError):
    """A site's database or key is out of order. Nobody is accepted while it is."""


@contextmanager
def missing_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f'in a clone of livefuse, run: pip install ".[{extra}]"'
        raise LivefuseError(f"this needs {error.name}, from the {extra} extra; {advice}") from error


@contextmanager
def about(name: object) -> Iterator[None]:
    """Put a file's name before the errors of code that sees only its content."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error


def check_choice(name: str, value: str, choices: Iterable[str]) -> str:
    if value not in (allowed := list(choices)):
        raise InputError(f"the {name} must be one of {', '.join(allowed)}; not {value!r}")
    return value
