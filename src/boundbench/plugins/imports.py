"""Let a plugin import the modules beside it, and always from their present source."""

import builtins
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from boundbench.plugins.owners import importer, is_users

SOURCE_EVENT = "boundbench.source"  # audited with the path and bytes of each user's module

_FOLDERS: list[Path] = []
_HOMES: dict[str, Path] = {}  # the folder of each top-level module that was found in one
_SET_ASIDE: defaultdict[tuple[Path, str], dict[str, ModuleType]] = defaultdict(dict)


def allow_imports_from(folders: Iterable[Path]) -> None:
    _install()
    _FOLDERS[:] = dict.fromkeys([*folders, *_FOLDERS])
    if len(_FOLDERS) > 1:
        _keep_namesakes_apart()


def look_for(name: str, folder: Path | str) -> bool:
    """Unlike Python's own search, this one is recorded: a module may appear there later."""
    return any(os.path.exists(os.path.join(folder, name + ending)) for ending in (".py", ""))


class _Beside:
    """Asked last, and only by users' code, so that no file of theirs stands in for a library."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, _: object = None
    ) -> ModuleSpec | None:
        if path is not None or not (file := importer()):
            return None
        for folder in filter(None, (_folder_of(file), *_FOLDERS)):
            look_for(name, folder)
            if spec := PathFinder.find_spec(name, [str(folder)]):
                _HOMES[name] = folder
                return spec
        return None


def _folder_of(file: str) -> Path | None:
    return next((folder for folder in Path(file).parents if folder in _FOLDERS), None)


@cache
def _install() -> None:
    sys.meta_path.append(_Beside())
    from_bytecode = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, name: str) -> CodeType | None:
        """Bytecode is trusted by size and whole seconds, so it can hide a flipped sign."""
        if not is_users(self.path):
            return from_bytecode(self, name)
        source = self.get_data(self.path)
        sys.audit(SOURCE_EVENT, self.path, source)
        return self.source_to_code(source, self.path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]


@cache
def _keep_namesakes_apart() -> None:
    """Two folders may each have a utils.py, and Python keeps one module of each name."""
    plain_import: Callable[..., ModuleType] = builtins.__import__

    def own_import(name: str, *rest: object, **named: object) -> ModuleType:
        if (top := name.partition(".")[0]) in _HOMES and (file := importer()):
            folder = _folder_of(file)
            if folder and folder != _HOMES[top] and look_for(top, folder):
                _switch(top, folder)
        return plain_import(name, *rest, **named)

    builtins.__import__ = own_import


def _switch(top: str, folder: Path) -> None:
    names = [name for name in sys.modules if name.partition(".")[0] == top]
    _SET_ASIDE[_HOMES[top], top] = {name: sys.modules.pop(name) for name in names}
    sys.modules.update(_SET_ASIDE[folder, top])
    _HOMES[top] = folder


def adopt(name: str, module: ModuleType, folder: Path) -> None:
    """Make `import name` in that folder give this module."""
    sys.modules[name], _HOMES[name] = module, folder
