"""The YAML of a study file, with the lines that its keys stand on."""

import re
from typing import Any

import yaml

from boundbench.errors import InputError

_TEXT_KEYS = ("name", "title")  # `name: 2024` and `title: no` mean what they say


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


def parse(text: str) -> tuple[yaml.Node, dict[str, Any]]:
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        if not isinstance(root, yaml.MappingNode):
            raise InputError(
                "a study is a YAML mapping of keys such as `name:` and `problems:`; "
                "`boundbench init` writes one"
            )
        return root, loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        problem = ", ".join(filter(None, [error.context, error.problem]))
        cure = "use plain spaces, close each bracket, and quote text that holds a colon"
        raise InputError(f"{line}this is not valid YAML ({problem}); {cure}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"this is not valid YAML: {str(error).splitlines()[0]}") from None
