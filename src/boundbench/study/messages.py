"""Turn pydantic's list of complaints into one message with a line, a key and a cure."""

import re
import reprlib
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError

from boundbench.study.study import Study

_MAPPING = "should be a mapping of keys, such as {key: value}"
_PLAIN_WORDS = {
    "model_type": _MAPPING,
    "dict_type": _MAPPING,
    "too_short": "should list at least one entry",
    "string_type": "should be text, in quotes if it looks like a number, yes or no",
    "string_pattern_mismatch": "should be a name of letters, digits, _ and -",
    "int_parsing": "should be a whole number",
    "int_from_float": "should be a whole number",
    "float_parsing": "should be a number, such as 0.001 or 1e-3",
}


def explain(error: ValidationError, document: Any, root: yaml.Node) -> str:
    # A misspelt key also shows as a missing one, and the misspelling is the cause.
    complaints = sorted(
        error.errors(), key=lambda complaint: complaint["type"] != "extra_forbidden"
    )
    first = complaints[0]
    place = _place(first["loc"], document)
    if first["type"] == "extra_forbidden":
        problem = _unknown_key(first["loc"])
    elif first["type"] == "missing":
        problem = f"`{first['loc'][-1]}` is missing"
    elif first["type"] == "value_error":
        problem = str(first["ctx"]["error"])
    else:
        # Each alternative of a union complains for itself.
        same = [other for other in complaints if _place(other["loc"], document) == place]
        wishes = dict.fromkeys(_wish(other) for other in same if other["input"] is first["input"])
        problem = f"should {' or '.join(wishes)}, not {reprlib.repr(first['input'])}"
        problem += _nearest(first["input"], re.findall(r"'(\w+)'", " ".join(wishes)))
    path = ".".join(key for key in place if isinstance(key, str))
    return ": ".join(filter(None, [_line(place, root), path, problem]))


def _wish(complaint: Any) -> str:
    words = _PLAIN_WORDS.get(complaint["type"], complaint["msg"])
    return words.partition("should ")[2] or words


def _place(location: Sequence[Any], document: Any) -> list[Any]:
    """The steps that the document really has; the others name pydantic's validators."""
    place = []
    for step in location:
        listed = isinstance(document, list) and isinstance(step, int)
        if listed or (isinstance(document, dict) and step in document):
            place.append(step)
            document = document[step]
    return place


def _line(place: Sequence[Any], node: Any) -> str:
    line = ""
    for step in place:
        if isinstance(node, yaml.MappingNode):
            children = {key.value: (key, value) for key, value in node.value}
        elif isinstance(node, yaml.SequenceNode):
            children = {index: (item, item) for index, item in enumerate(node.value)}
        else:
            return ""
        if step not in children:  # it came from the command line
            return ""
        start, node = children[step]
        line = f"line {start.start_mark.line + 1}"
    return line


def _unknown_key(location: Sequence[Any]) -> str:
    # Between braces, YAML makes keys of `radius:2` and of the 01 in `lam: 0,01`.
    if ":" in str(location[-1]):
        return "unknown key; put a space after the colon"
    if str(location[-1]).isdigit():
        return "unknown key; write a number with a decimal point and no comma, and a list in [ ]"
    model: type[BaseModel] = Study
    steps = iter(location[:-1])
    for step in steps:
        if field := model.model_fields.get(step):
            model = _models(field.annotation)[0]
            if get_origin(field.annotation) is dict:
                next(steps)  # the entry's name
    keys = list(model.model_fields)
    return "unknown key" + (_nearest(location[-1], keys) or f"; choose from {', '.join(keys)}")


def _nearest(word: Any, options: list[str]) -> str:
    close = get_close_matches(str(word).lower(), options, n=1)
    return f"; did you mean `{close[0]}`?" if close else ""


def _models(annotation: Any) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for part in get_args(annotation) for model in _models(part)]
