"""Read a study's file, or say in one message what is wrong with it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from boundbench.errors import InputError, located
from boundbench.study.messages import explain
from boundbench.study.study import Study

MOST_BYTES = 2**21
_TEXT_KEYS = ("name", "title")  # `name: 2024` and `title: no` mean what they say


@dataclass(frozen=True)
class StudyFile:
    study: Study
    path: Path
    text: str

    @property
    def folder(self) -> Path:
        """What the study's paths are relative to."""
        return self.path.absolute().parent


def load_study(path: Path | str, overrides: Mapping[str, Any] | None = None) -> StudyFile:
    """`overrides` are merged into the file's mappings, as Snakemake's --config does."""
    path = Path(path)
    with located(str(path)):
        text = _read(path)
        root, document = _parse(text)
        document = _merged({"name": path.stem} | document, overrides or {})
        try:
            loaded = StudyFile(Study.model_validate(document), path, text)
        except ValidationError as error:
            raise InputError(explain(error, document, root)) from None
        _find_files(loaded)
    return loaded


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"a study is at most {MOST_BYTES:,} bytes; is this a data file?")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{error.strerror}; `boundbench init` writes a study") from None
    except UnicodeError:
        raise InputError("this is not UTF-8 text; save the study as UTF-8") from None


def _refuse(node: yaml.Node, problem: str) -> InputError:
    return InputError(f"line {node.start_mark.line + 1}: {problem}")


class _Loader(yaml.SafeLoader):
    """YAML without its silent surprises: repeated keys, keys that are not text, octal numbers."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _refuse(key, "a key must be a word")
            if key.value in seen:
                raise _refuse(key, f"`{key.value}` is given twice; remove or rename one")
            seen.add(key.value)
        self.flatten_mapping(node)
        return {
            key.value: value.value
            if key.value in _TEXT_KEYS and isinstance(value, yaml.ScalarNode)
            else self.construct_object(value, deep=True)
            for key, value in node.value
        }

    def construct_number(self, node: yaml.ScalarNode) -> Any:
        if re.match(r"[-+]?0\d|.*:", node.value):
            raise _refuse(
                node,
                f"{node.value} is ambiguous; write a number with no leading zero or thousands "
                "separator and with a decimal point, or put text in quotes",
            )
        return self.construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_number)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def _parse(text: str) -> tuple[yaml.Node, dict[str, Any]]:
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        if not isinstance(root, yaml.MappingNode):
            raise InputError("a study is a YAML mapping of keys such as `name:` and `problems:`")
        return root, loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        problem = ", ".join(filter(None, [error.context, error.problem]))
        cure = "use plain spaces, close each bracket, and quote text that holds a colon"
        raise InputError(f"{line}this is not valid YAML ({problem}); {cure}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"this is not valid YAML: {str(error).splitlines()[0]}") from None


def _merged(base: Any, overrides: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(overrides, Mapping)):
        return overrides
    return {**base, **{key: _merged(base.get(key), value) for key, value in overrides.items()}}


def plugin_paths(study: Study, folder: Path) -> list[Path]:
    return [folder / Path(name).expanduser() for name in study.plugins]


def _find_files(loaded: StudyFile) -> None:
    files = {"plugins": plugin_paths(loaded.study, loaded.folder)}
    for name, spec in loaded.study.datasets.items():
        files[f"datasets.{name}"] = spec.relative_to(loaded.folder).files()
    for place, paths in files.items():
        for path in paths:
            if not path.is_file():
                raise InputError(
                    f"{place}: there is no file {path}; paths are relative to the study's file"
                )
