"""Content hashes, and the seeds that derive from them."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent


def digest(*values: Any) -> str:
    """SHA-256 of JSON values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_digest(*parts: str) -> str:
    """Hash the named files and folders of this package."""
    paths = [path for part in parts for path in (PACKAGE / part, *(PACKAGE / part).rglob("*"))]
    files = sorted(path for path in paths if path.is_file() and "__pycache__" not in path.parts)
    return digest([(path.relative_to(PACKAGE).as_posix(), file_digest(path)) for path in files])


def derive_seed(seed: int, *names: str | int) -> int:
    """A seed that depends on names, never on positions, so a new entry moves no other number."""
    return int(digest(int(seed), *names)[:16], 16)
