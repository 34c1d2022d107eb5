"""Turn a document into the one tree of JSON values that both templates walk.

Here figures and tables get their numbers, references their targets, and numbers their digits.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from boundbench.report import document as doc
from boundbench.report.charts import Panel
from boundbench.report.drawing import draw, solver_looks
from boundbench.report.explore import explorable
from boundbench.report.words import LEVEL, RAISED, Numeral, number, printable
from boundbench.results.verdicts import VerdictRow

type Node = dict[str, Any]

MOST_ROWS = 250  # of a table: nobody reads more, and Typst needs memory for each cell


@dataclass(frozen=True)
class Plate:
    """A figure, drawn."""

    figure: doc.Figure
    svg: str
    inline: str  # the same, for a page in which it can be explored


class Layout:
    def __init__(self, document: doc.Document) -> None:
        self._links: dict[int, Node] = {}  # to each numbered block, by its id
        blocks = list(self._number(document.sections))
        # Those that show the fewest verdicts come last, and so win; sections come first.
        order = sorted(blocks, key=lambda b: (isinstance(b, doc.Section), len(b.shows)))[::-1]
        self._shown = {id(row): self._links[id(b)] for b in order for row in b.shows}
        self._keys = {b.key: self._links[id(b)] for b in order if not isinstance(b, doc.Section)}
        figures = [block for block in blocks if isinstance(block, doc.Figure)]
        looks = solver_looks(figure.chart for figure in figures)
        self._names = dict(zip(map(id, figures), _file_names(figures), strict=True))
        self.plates = {
            name: Plate(figure, *explorable(draw(figure.chart, looks), figure.chart, f"f{at}"))
            for at, (figure, name) in enumerate(zip(figures, self._names.values(), strict=True))
        }
        self.formulas: dict[str, None] = {}  # an ordered set
        self.tree: Node = {
            "title": printable(document.title),
            "subtitle": printable(document.subtitle),
            "answer": self._blocks(document.answer),
            "sections": self._blocks(document.sections),
        }

    def _number(
        self, sections: Sequence[doc.Section]
    ) -> Iterator[doc.Figure | doc.Table | doc.Section]:
        """What is folded away counts apart, as S1, S2..., so that the PDF's numbers run on."""
        counts: Counter[str] = Counter()
        for section in filter(_has_content, sections):
            for folded, block in [(False, section), *_walk(section.blocks, folded=False)]:
                series = type(block).__name__ + (" S" if folded else " ")
                counts[series] += 1
                label = f"{series}{counts[series]}"
                link = {"type": "link", "text": label, "to": label.lower().replace(" ", "-")}
                self._links[id(block)] = link | {"section": section.title, "folded": folded}
                yield block

    def link(self, key: str | Sequence[VerdictRow]) -> Node | None:
        if isinstance(key, str):
            return self._keys[key]
        links = filter(None, (self._shown.get(id(row)) for row in key))
        return min(links, key=lambda link: link["folded"], default=None)

    def text(self, text: Any) -> list[str | Node]:
        match text:
            case doc.Math(source):
                self.formulas[source] = None
                return [{"type": "math", "text": source}]
            case doc.Strong(words) | doc.Code(words) | doc.File(words):
                return [{"type": type(text).__name__.lower(), "text": printable(words)}]
            case doc.Ref(key):
                return [link] if (link := self.link(key)) else []
            case [*parts]:
                return [node for part in parts if part is not None for node in self.text(part)]
        return _with_exponents(printable(number(text)))

    def _blocks(self, blocks: Iterable[doc.Block]) -> list[Node]:
        nodes: list[Node] = []
        for block in filter(_has_content, blocks):
            node = {"type": type(block).__name__.lower(), **self._fields(block)}
            if link := self._links.get(id(block)):
                node |= {"label": link["text"], "anchor": link["to"]}
            if not isinstance(block, doc.Figure):
                nodes.append(node)
            elif nodes and "figures" in nodes[-1] and not (nodes[-1]["wide"] or node["wide"]):
                nodes[-1]["figures"].append(node)
            else:
                nodes.append({"type": "figures", "figures": [node], "wide": node["wide"]})
        return nodes

    def _fields(self, block: doc.Block) -> Node:
        match block:
            case doc.Paragraph():
                return {"text": self.text(block.text)}
            case doc.Listing():
                return {"text": printable(block.text.replace("\r\n", "\n"))}
            case doc.Section() | doc.Details():
                return {"title": printable(block.title), "blocks": self._blocks(block.blocks)}
            case doc.Theorem():
                return self._texts(block, "title", "source", "premises", "claim", "remark")
            case doc.Summary():
                texts = "claim", "checks", "tested", "used", "why", "see"
                rows = [vars(row) | self._texts(row, *texts) for row in block.findings]
                return {"findings": rows} | self._texts(block, "words", "terms")
            case doc.Table():
                return self._table(block)
            case doc.Figure():
                name, alt = self._names[id(block)], printable(block.chart.in_words())
                wide = isinstance(block.chart, Panel) and len(block.chart.charts) > 1
                node = {"name": name, "svg": self.plates[name].svg, "alt": alt, "wide": wide}
                return node | self._texts(block, "caption")
        return {}

    def _texts(self, block: object, *keys: str) -> Node:
        return {key: self.text([getattr(block, key) or None]) for key in keys}

    def _table(self, table: doc.Table) -> Node:
        columns = zip(table.columns, *table.rows[:MOST_ROWS], strict=True)
        kept = [cells for cells in columns if not all(map(_is_empty, cells[1:]))]
        header, *rows = ([self.text(cell) for cell in row] for row in zip(*kept, strict=True))
        numeric = [
            2 * sum(map(_is_number, cells[1:]))
            > sum(bool(c) and not _is_empty(c) for c in cells[1:])
            for cells in kept
        ]
        node: Node = {"columns": header, "rows": rows, "numeric": numeric}
        node |= self._texts(table, "caption")
        if len(table.rows) > MOST_ROWS:
            cut = f" These are the first {MOST_ROWS} of {len(table.rows):,} rows."
            node["caption"] += self.text([doc.Strong(cut), " The CSV tables hold them all."])
        return node


def named_figures(document: doc.Document) -> dict[str, doc.Figure]:
    """Under the names of their files."""
    figures = [b for _, b in _walk(document.sections, folded=False) if isinstance(b, doc.Figure)]
    return dict(zip(_file_names(figures), figures, strict=True))


def _with_exponents(text: str) -> list[str | Node]:
    """Unicode's raised digits are too small and uneven in most text fonts."""
    lowered = str.maketrans(RAISED, LEVEL.replace("-", "−"))
    return [
        {"type": "exponent", "text": part.translate(lowered)} if place % 2 else part
        for place, part in enumerate(re.split(f"(?<=10)([{RAISED}]+)", text))
    ]


def _is_empty(cell: doc.Text) -> bool:
    return cell in (None, "") or (isinstance(cell, float) and math.isnan(cell))


def _is_number(cell: doc.Text) -> bool:
    return isinstance(cell, Real | Numeral) and not (isinstance(cell, bool) or _is_empty(cell))


def _has_content(block: doc.Block) -> bool:
    if isinstance(block, doc.Section | doc.Details):
        return any(map(_has_content, block.blocks))
    return not isinstance(block, doc.Table) or bool(block.rows)


def _walk(
    blocks: Sequence[doc.Block], folded: bool
) -> Iterator[tuple[bool, doc.Figure | doc.Table]]:
    for block in filter(_has_content, blocks):
        if isinstance(block, doc.Figure | doc.Table):
            yield folded, block
        elif isinstance(block, doc.Section | doc.Details):
            yield from _walk(block.blocks, folded or isinstance(block, doc.Details))


def _file_names(figures: Iterable[doc.Figure]) -> Iterator[str]:
    """Distinct even where the file system ignores case."""
    taken = set()
    for figure in figures:
        name = re.sub(r"[^A-Za-z0-9_.-]+", "-", figure.key)[:150]
        while name.lower() in taken:
            name += "_"
        taken.add(name.lower())
        yield name
