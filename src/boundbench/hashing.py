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
    return digest(sorted(pair for part in parts for pair in _hashes(part)))


@cache
def _hashes(part: str) -> list[tuple[str, str]]:
    path = PACKAGE / part
    if path.is_file():
        return [(part, file_digest(path))]
    names = [child.name for child in path.glob("*") if child.name != "__pycache__"]
    return [pair for name in names for pair in _hashes(f"{part}/{name}".lstrip("/"))]


def derive_seed(seed: int, *names: str | int) -> int:
    """A seed that depends on names, never on positions, so a new entry moves no other number."""
    return int(digest(int(seed), *names)[:16], 16)
