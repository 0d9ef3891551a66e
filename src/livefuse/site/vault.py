"""The keys that encrypt templates, kept in a file of their own."""

import json
import logging
import os
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from livefuse.errors import InputError, StorageError
from livefuse.io.files import read_file, write_file

KEY_FILE = "site.key"
_VERSION = 1
_ID_BYTES = 8
_NONCE_BYTES = 12
HEAD_BYTES = _ID_BYTES + _NONCE_BYTES

logger = logging.getLogger(__name__)


class Vault:
    """Sealed bytes are a key's id, a nonce and AES-256-GCM text. The file holds two keys only during a rotation."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._keys: dict[str, bytes] = {}

    def add_key(self) -> str:
        """Store one more key, and return its id."""
        key_id = secrets.token_hex(_ID_BYTES)
        self._write((self._read() if self.path.exists() else {}) | {key_id: AESGCM.generate_key(256)})
        return key_id

    def keep_only(self, key_id: str) -> None:
        self._write({key_id: self.key(key_id)})

    def seal(self, key_id: str, content: bytes, context: Sequence[str | int]) -> bytes:
        """`context` is not stored, and must be given again to unseal: a sealed template fits only its own row."""
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return bytes.fromhex(key_id) + nonce + AESGCM(self.key(key_id)).encrypt(nonce, content, _bound(context))

    def unseal(self, sealed: bytes, context: Sequence[str | int]) -> bytes:
        key_id, nonce, text = sealed[:_ID_BYTES], sealed[_ID_BYTES:HEAD_BYTES], sealed[HEAD_BYTES:]
        try:
            return AESGCM(self.key(key_id.hex())).decrypt(nonce, text, _bound(context))
        except (InvalidTag, ValueError) as error:
            raise StorageError(
                "a template has been damaged or moved to another person or source; enrol again"
            ) from error

    def key(self, key_id: str) -> bytes:
        if key_id not in self._keys:  # another process may have rotated it
            self._keys = self._read()
        if (key := self._keys.get(key_id)) is None:
            raise StorageError(f"{self.path}: is not the key that this site's templates were encrypted with")
        return key

    def _read(self) -> dict[str, bytes]:
        try:
            stored = json.loads(read_file(self.path, limit=1 << 20))
            if stored["version"] > _VERSION:
                raise StorageError(f"{self.path}: written by a later livefuse; upgrade to open it")
            keys = {key_id: bytes.fromhex(key) for key_id, key in stored["keys"].items()}
        except InputError as error:
            raise StorageError(f"{error}. The site's templates cannot be opened without this key") from error
        except (ValueError, KeyError, TypeError, AttributeError):
            raise StorageError(f"{self.path}: not a livefuse key file, or damaged") from None
        if os.name == "posix" and self.path.stat().st_mode & 0o077:
            logger.warning("%s was open to other users. Consider livefuse rotate-key.", self.path)
            with suppress(OSError):  # a mounted secret may be read-only
                self.path.chmod(0o600)
        return keys

    def _write(self, keys: dict[str, bytes]) -> None:
        stored = {"version": _VERSION, "keys": {key_id: key.hex() for key_id, key in keys.items()}}
        write_file(self.path, json.dumps(stored).encode(), private=True)
        self._keys = keys


def _bound(context: Sequence[str | int]) -> bytes:
    return json.dumps(list(context)).encode()
