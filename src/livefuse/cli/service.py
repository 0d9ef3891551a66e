"""Commands for the HTTP service, and the demo."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from livefuse.cli.commands import command, group
from livefuse.cli.options import FaceOptions, FormatOption, SiteOptions, given
from livefuse.cli.output import Format, emit, say
from livefuse.errors import InputError, missing_extra

keys = group("Make and revoke the service's API keys.")
Port = Annotated[int, Option(min=1, max=65535, metavar="N")]
KeyName = Annotated[str, Argument(metavar="NAME")]


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where to leave its files.")] = Path("livefuse-demo"),
    serve_page: Annotated[
        bool, Option("--serve", help="Then serve a page with the people and samples to click.")
    ] = False,
    port: Port = 8000,
    form: FormatOption = Format.TABLE,
) -> None:
    """Train, enrol and verify on generated prints."""
    from livefuse.demo import run_demo

    if serve_page:
        with missing_extra("server"):
            import fastapi  # noqa: F401
    done = run_demo(out, lambda text: print(text, flush=True) if form is Format.TABLE else say(*text.splitlines()))
    if form is not Format.TABLE:
        emit(
            form,
            [
                {"attempt": name, "decision": own.outcome, "score": own.score, "reason": own.reason}
                for name, own in done.decisions.items()
            ],
        )
    if serve_page:
        from livefuse.server import running
        from livefuse.server.options import ServiceOptions
        from livefuse.site.api_keys import create_key
        from livefuse.site.site import Site

        with Site(done.folder / "site") as site:
            print(f"\nOpen http://127.0.0.1:{port}/#key={create_key(site, 'demo', 'admin')}", flush=True)
        say("So that samples can be clicked again and again, the lockout and the replay guard are off.")
        running.serve(
            ServiceOptions(
                str(done.folder / "site"), lockout=False, replays=False, samples=str(done.folder / "prints")
            ),
            port=port,
        )


def serve(
    where: SiteOptions,
    face: FaceOptions,
    host: Annotated[str, Option(metavar="ADDRESS", help="Loopback, unless you say otherwise.")] = "127.0.0.1",
    port: Port = 8000,
    workers: Annotated[
        int, Option(min=1, metavar="N", help="Processes; one for each core gives the most throughput.")
    ] = 1,
    tls_cert: Annotated[Path | None, Option(metavar="FILE")] = None,
    tls_key: Annotated[Path | None, Option(metavar="FILE")] = None,
    lockout: Annotated[bool, Option(help="Lock a person on a key after repeated rejects.")] = True,
    replay_guard: Annotated[bool, Option(help="Reject copies of samples that were accepted.")] = True,
    max_body: Annotated[int, Option(min=1, metavar="MIB")] = 32,
    max_requests: Annotated[int, Option(min=1, metavar="N", help="In progress at once, for each worker.")] = 32,
) -> None:
    """Serve a site over HTTP, with a web page."""
    from livefuse.server import running
    from livefuse.server.options import ServiceOptions

    if bool(tls_cert) != bool(tls_key):
        raise InputError("--tls-cert and --tls-key go together")
    names = {name: str(value) for name, value in given(**vars(where), **vars(face)).items()}
    options = ServiceOptions(
        **names, lockout=lockout, replays=replay_guard, max_body=max_body << 20, max_requests=max_requests
    )
    running.serve(
        options, host=host, port=port, workers=workers, tls=(tls_cert, tls_key) if tls_cert and tls_key else None
    )


def unlock(where: SiteOptions, person: Annotated[str | None, Argument(metavar="[PERSON]")] = None) -> None:
    """Clear the service's count of a person's rejects, or of everyone's."""
    from livefuse.site import guards

    with where.open() as site:
        say(f"Cleared {guards.unlock(site, person)}.")


@command(keys)
def create(
    where: SiteOptions,
    name: KeyName,
    role: Annotated[str, Option(metavar="verify|admin|monitor", help="What the key may do.")] = "verify",
    form: FormatOption = Format.TABLE,
) -> None:
    """Make a key, and print it. It cannot be shown again."""
    from livefuse.site.api_keys import create_key

    with where.open() as site:
        secret = create_key(site, name, role)
    emit(form, [{"name": name, "role": role, "key": secret}], text=secret)


@command(keys, "list")
def list_them(where: SiteOptions, form: FormatOption = Format.TABLE) -> None:
    """List the keys' names and roles."""
    from livefuse.site.api_keys import list_keys

    with where.open() as site:
        emit(
            form,
            [vars(key) | {"created": key.created.isoformat(timespec="seconds")} for key in list_keys(site)],
            ("name", "role", "created"),
        )


@command(keys)
def revoke(where: SiteOptions, name: KeyName) -> None:
    """Revoke a key, at once and for every process."""
    from livefuse.site.api_keys import revoke_key

    with where.open() as site:
        revoke_key(site, name)
    say(f"Revoked {name}.")
