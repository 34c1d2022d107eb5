"""Tell a user's files from those of Python, the installed libraries and boundbench."""

import os
import re
import sys
import sysconfig
from functools import cache
from pathlib import Path
from types import FrameType

from boundbench.hashing import PACKAGE

_HOMES = (PACKAGE, sysconfig.get_path("stdlib"), Path(os.__file__).parent)
_LIBRARIES = tuple({f"{form(home)}/" for home in _HOMES for form in (str, os.path.realpath)})
_INSTALLED = re.compile(r"/(site|dist)-packages/|/python\d+\.zip/")
_MACHINERY = re.compile(r"(importlib|functools|pickle|boundbench\.plugins)(\.|$)|_frozen_importlib")


@cache
def is_users(path: str) -> bool:
    """Code in an editable install or on PYTHONPATH is the user's, since it has no fixed version."""
    return not (f"{path}/".startswith(("<", *_LIBRARIES)) or _INSTALLED.search(f"{path}/"))


def module_of(frame: FrameType) -> str:
    return frame.f_globals.get("__name__") or ""


def importer() -> str | None:
    """The file of the user's code that is importing something. None if a library is."""
    frame = sys._getframe(1)
    while frame.f_back and _MACHINERY.match(module_of(frame)):
        frame = frame.f_back
    file = frame.f_code.co_filename
    return file if is_users(file) else None
