"""How a function becomes a command."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any, TypeVar

import typer

from livefuse.cli.output import show_progress
from livefuse.parallel import reporter

Function = TypeVar("Function", bound=Callable[..., None])


def group(summary: str, *, completion: bool = False) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=completion,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )


def command(app: typer.Typer, name: str | None = None) -> Callable[[Function], Function]:
    """Register a command. A parameter whose type is a dataclass stands for that class's fields, as options."""

    def register(function: Function) -> Function:
        parameters = inspect.signature(function).parameters
        shared: dict[str, Any] = {
            own.name: own.annotation for own in parameters.values() if is_dataclass(own.annotation)
        }
        fields = {own: inspect.signature(kind).parameters for own, kind in shared.items()}

        @wraps(function)
        def run(**given: Any) -> None:
            reporter.set(show_progress)
            built = {own: kind(**{field: given.pop(field) for field in fields[own]}) for own, kind in shared.items()}
            function(**given, **built)

        flat = [
            part for own in parameters.values() for part in (fields[own.name].values() if own.name in shared else [own])
        ]
        run.__signature__ = inspect.Signature([own.replace(kind=own.KEYWORD_ONLY) for own in flat])  # type: ignore[attr-defined]
        run.__annotations__ = {own.name: own.annotation for own in flat}
        app.command(name)(run)
        return function

    return register
