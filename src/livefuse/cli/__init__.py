"""The command line: parse, call, print. Each command imports what it needs, so that `--help` is instant."""

import gc
import logging
import os
import sys
import traceback
from typing import Annotated

import typer

import livefuse
from livefuse.cli import fusion, liveness, matching, service, sites, studies
from livefuse.cli.commands import command, group
from livefuse.cli.output import Messages
from livefuse.errors import LivefuseError

app = group("Verify people by fingerprints and face, even when some of the samples are fakes.", completion=True)
for function in (
    service.demo,
    sites.init,
    sites.configure,
    sites.enroll,
    sites.verify,
    sites.identify,
    sites.people,
    sites.forget,
    sites.calibrate,
    sites.audit,
    sites.rotate_key,
    sites.backup,
    service.serve,
    service.unlock,
    matching.match,
    matching.extract,
    fusion.metrics,
    liveness.features,
    liveness.filters,
    liveness.livdet,
):
    command(app)(function)
for name, commands in {
    "liveness": liveness.app,
    "fusion": fusion.app,
    "study": studies.app,
    "keys": service.keys,
}.items():
    app.add_typer(commands, name=name)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"livefuse {livefuse.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    logger = logging.getLogger("livefuse")
    logger.handlers, logger.level = [Messages()], logging.INFO


def main() -> None:
    """Exit with 0 when done or accepted, 1 when not accepted, and 2 on any error."""
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # its threads would only compete with ours
    gc.set_threshold(10_000)  # imports make many objects and little garbage, and are most of a short command
    try:
        app(prog_name="livefuse")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2)
    except Exception as error:
        if not isinstance(error, LivefuseError):
            traceback.print_exc()
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # spares the last collection, as the process ends
