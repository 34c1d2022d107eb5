"""Everything that Typst renders. Content goes in as JSON, so that text stays text."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib
import typst
from matplotlib.font_manager import get_font

TEMPLATES = Path(__file__).parent / "templates"
FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"


class Typesetter:
    def __init__(self, text: str) -> None:
        """Bundled fonts give the same bytes anywhere. The system's join if `text` needs them."""
        bundled = get_font(FONTS / "DejaVuSans.ttf").get_charmap()
        lacking = any(ord(letter) not in bundled for letter in set(text) if not letter.isspace())
        self._fonts = typst.Fonts(include_system_fonts=lacking, font_paths=[FONTS])

    def report(self, tree: dict[str, Any]) -> bytes:
        return self._compile("report.typ", tree, "pdf")

    def figure(self, svg: str) -> bytes:
        return self._compile("figure.typ", svg, "pdf")

    def formulas(self, sources: Iterable[str]) -> dict[str, list[bytes]]:
        """Two SVG pictures of each: within a line, and on its own."""
        sources = list(sources)
        pages = self._compile("formulas.typ", sources, "svg")
        return {source: pages[2 * at : 2 * at + 2] for at, source in enumerate(sources)}

    def _compile(self, template: str, content: Any, kind: Any) -> Any:
        inputs = {"content": json.dumps(content)}
        source = (TEMPLATES / template).read_bytes()
        return typst.compile(source, format=kind, font_paths=self._fonts, sys_inputs=inputs)
