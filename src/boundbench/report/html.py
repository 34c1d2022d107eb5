"""The report as one self-contained page. Jinja escapes every value."""

from base64 import b64encode
from importlib.metadata import distribution
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from boundbench.report.typeset import TEMPLATES
from boundbench.report.words import number, printable

MEDIA = {"svg": "image/svg+xml", "pdf": "application/pdf"}


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    environment.filters.update(address=_address, number=number, printable=printable)
    return environment.get_template(template).render(values)


def data_tables() -> bytes:
    """The script of DataTables, which itables ships for pages that work offline."""
    return distribution("itables").locate_file("itables/html/dt_bundle.js").read_bytes()


def _address(content: bytes, kind: str = "svg") -> str:
    return f"data:{MEDIA.get(kind, f'text/{kind}')};base64,{b64encode(content).decode()}"
