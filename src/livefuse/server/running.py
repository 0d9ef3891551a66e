"""Running the service, in one process or several."""

import ipaddress
import json
import logging
import os
import tempfile
from dataclasses import asdict
from typing import Any

from livefuse.errors import InputError, LivefuseError, missing_extra
from livefuse.io.files import PathLike
from livefuse.server.options import ServiceOptions
from livefuse.site.site import Site

_OPTIONS = "LIVEFUSE_SERVICE_OPTIONS"  # how they reach worker processes

logger = logging.getLogger(__name__)


def serve(
    options: ServiceOptions,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    workers: int = 1,
    tls: tuple[PathLike, PathLike] | None = None,
) -> None:
    """Serve until interrupted. `tls` is a certificate file and its key file."""
    with missing_extra("server"):
        import fastapi  # noqa: F401
        import uvicorn
    Site(options.site, key_file=options.key_file).close()  # so that a wrong site is one clear error, not one a worker
    if not tls and not _is_loopback(host):
        logger.warning("Without TLS, keys and samples cross the network in the clear. See --tls-cert.")
    certificate, key = map(str, tls) if tls else (None, None)
    with tempfile.TemporaryDirectory(prefix="livefuse-metrics-") as shared:
        os.environ[_OPTIONS] = json.dumps(asdict(options))
        if workers > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared
        try:
            uvicorn.run(
                f"{__name__}:_worker_app",
                factory=True,
                host=host,
                port=port,
                workers=workers,
                ssl_certfile=certificate,
                ssl_keyfile=key,
                access_log=False,  # it would hold people's names; the audit log is the record
                server_header=False,
                timeout_graceful_shutdown=10,
            )
        except OSError as error:
            raise InputError(f"{certificate}, {key}: cannot be used for TLS: {error}") from error
        except SystemExit as error:
            raise LivefuseError(f"the service could not start on {host}:{port}") from error


def _worker_app() -> Any:
    from livefuse.server.app import create_app

    return create_app(ServiceOptions(**json.loads(os.environ[_OPTIONS])))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
