"""Responses that a browser saves as a file."""

import re
from urllib.parse import quote

from fastapi import Response


def download(content: bytes | str, filename: str, media_type: str) -> Response:
    """`filename` may hold users' text: what could act in a header or a path is replaced."""
    name = re.sub(r"[^\w.+-]+", "_", filename)[-120:].lstrip(".-")
    plain_name = re.sub(r"[^\w.+-]", "_", name, flags=re.ASCII)
    disposition = f"attachment; filename=\"{plain_name}\"; filename*=UTF-8''{quote(name)}"
    return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})
