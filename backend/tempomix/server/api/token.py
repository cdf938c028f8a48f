"""The access token. It is read anew for each request, so a rotation holds at once."""

import secrets
from contextlib import suppress
from pathlib import Path

from tempomix.server.store.archive import replacing


def current_token(data_dir: Path) -> str:
    with suppress(FileNotFoundError):
        if token := (data_dir / "token").read_text().strip():
            return token
    return rotate_token(data_dir)


def rotate_token(data_dir: Path) -> str:
    token = secrets.token_urlsafe(32)
    with replacing(data_dir / "token", mode=0o600) as file:
        file.write(token.encode())
    return token
