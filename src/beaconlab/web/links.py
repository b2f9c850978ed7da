"""Gives a command the same unguessable links each time that it serves the same runs.

They come from a secret in the user's state folder. It is not in the run file, which people share.
"""

import hmac
import os
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import mkstemp

from filelock import FileLock
from platformdirs import user_state_path

from beaconlab.files.schema import digest
from beaconlab.notices import notify

_SECRET_BYTES = 32
_PORTS = range(20_000, 32_768)  # Systems give higher ones to outgoing connections.


class Links:
    def __init__(self, purpose: str, runs: Sequence[Path], renew: bool = False) -> None:
        """Each `purpose` has its own secret for these runs. `renew` replaces that secret."""
        name = digest([purpose, *sorted(os.fsencode(each.resolve()).hex() for each in runs)])
        folder = user_state_path("beacon", appauthor=False) / "links"
        self._file: Path | None = folder / name
        try:
            self._secret = _stored_secret(folder / name, renew)
        except OSError as error:
            notify(
                f"Cannot keep these links in {folder}: {error.strerror}. They will last until this "
                "command ends. To keep links, set XDG_STATE_HOME to a folder that you can write to."
            )
            self._file, self._secret = None, secrets.token_bytes(_SECRET_BYTES)

    @property
    def port(self) -> int:
        return _PORTS[int(self._derived("port"), 16) % len(_PORTS)]

    def token(self, site: str) -> str:
        return self._derived(f"site {site}")

    def are_revoked(self) -> bool:
        """Whether the secret has been replaced or deleted since this command began."""
        return self._file is not None and _read(self._file) != self._secret

    def _derived(self, use: str) -> str:
        return hmac.digest(self._secret, use.encode(), "sha256")[:20].hex()


def _read(file: Path) -> bytes:
    with suppress(FileNotFoundError):
        return file.read_bytes()
    return b""


def _stored_secret(file: Path, renew: bool) -> bytes:
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    with FileLock(file.with_name("lock")):  # Two commands that start together must agree.
        if renew or len(_read(file)) != _SECRET_BYTES:
            descriptor, draft = mkstemp(dir=file.parent)  # Only its owner can read it.
            with os.fdopen(descriptor, "wb") as opened:
                opened.write(secrets.token_bytes(_SECRET_BYTES))
            Path(draft).replace(file)
        return file.read_bytes()
