"""Serves the page's own files."""

from pathlib import Path

import fastapi
from fastapi import responses

_FOLDER = Path(__file__).parent / "static"
# A host's own table may call scripts plain text, as Windows' can, and browsers then refuse them.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_FILES = {path.name: path for path in _FOLDER.iterdir() if path.suffix in _MEDIA_TYPES}


def asset(name: str) -> fastapi.Response:
    """Browsers must ask for each file again, so that they never mix two releases' scripts."""
    if name not in _FILES:
        raise fastapi.HTTPException(404)
    path, headers = _FILES[name], {"Cache-Control": "no-cache"}
    return responses.FileResponse(path, headers=headers, media_type=_MEDIA_TYPES[path.suffix])
