"""The YAML of a study file, with the lines that its keys stand on."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import yaml

from boundbench.errors import InputError
from boundbench.schema import is_plain_number

MOST_BYTES = 2**21

_TAG = "tag:yaml.org,2002:"
_TEXT_KEYS = ("name", "title")  # `name: 2024` and `title: no` mean what they say
_COLUMN_KEYS = ("target", "drop", "categorical", "merge", "sheet")  # and so does `target: on`
_MOST_DIGITS = 100


def _refuse(node: yaml.Node, problem: str) -> InputError:
    return InputError(f"line {node.start_mark.line + 1}: {problem}")


class _Loader(yaml.SafeLoader):
    """YAML without its silent surprises: repeated keys, keys that are not text, octal numbers."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        if node.tag in (f"{_TAG}int", f"{_TAG}float"):
            _check_number(node)
        try:
            return super().construct_object(node, deep=True)
        except InputError:
            raise
        except ValueError, LookupError, TypeError:
            kind = node.tag.removeprefix(_TAG)
            raise _refuse(node, f"this is no valid {kind}; mend it, or put it in quotes") from None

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
            else self.construct_object(value)
            for key, value in node.value
        }


_Loader.add_constructor(f"{_TAG}timestamp", lambda _, node: str(node.value))


def _check_number(node: yaml.Node) -> None:
    text = node.value if isinstance(node, yaml.ScalarNode) else ""
    if len(text) > _MOST_DIGITS:
        raise _refuse(node, f"a number has at most {_MOST_DIGITS} digits; write it like 1e30")
    if re.fullmatch(r"[-+]?0\d+|.*:.*", text) or not is_plain_number(text):
        raise _refuse(
            node,
            f"{text} is ambiguous; write a number with no leading zero or thousands "
            "separator and with a decimal point, or put text in quotes",
        )


def _children(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [child for pair in node.value for child in pair]
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _check_expansion(root: yaml.Node) -> None:
    """Aliases of aliases can make a few lines stand for gigabytes."""

    @cache
    def size(node: yaml.Node) -> int:
        own = len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        if (total := 1 + own + sum(map(size, _children(node)))) > MOST_BYTES:
            raise _refuse(node, f"aliases expand this beyond the limit of {MOST_BYTES:,} bytes")
        return total

    size(root)


def _values(node: yaml.Node, *keys: str) -> Iterator[yaml.Node]:
    """Those of a mapping: under these keys, or under all."""
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return (value for key, value in pairs if not keys or key.value in keys)


def _keep_column_names(root: yaml.Node) -> None:
    entries = (entry for datasets in _values(root, "datasets") for entry in _values(datasets))
    for value in (value for entry in entries for value in _values(entry, *_COLUMN_KEYS)):
        for node in (value, *_children(value)):
            if node.tag == f"{_TAG}bool":
                node.tag = f"{_TAG}str"


def parse(text: str) -> tuple[yaml.Node, dict[str, Any]]:
    """The document as nodes, which know their lines, and as plain values."""
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        if not isinstance(root, yaml.MappingNode) or root.tag != f"{_TAG}map":
            raise InputError(
                "a study is a YAML mapping of keys such as `name:` and `problems:`; "
                "`boundbench init` writes one"
            )
        _check_expansion(root)
        _keep_column_names(root)
        return root, loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        problem = ", ".join(filter(None, [error.context, error.problem]))
        cure = "use plain spaces, close each bracket, and quote text that holds a colon"
        raise InputError(f"{line}this is not valid YAML ({problem}); {cure}") from None
    except RecursionError:
        raise InputError("this YAML is nested too deeply, or an alias holds itself") from None
    except yaml.YAMLError as error:
        raise InputError(f"this is not valid YAML: {str(error).splitlines()[0]}") from None
