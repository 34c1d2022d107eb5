"""The one document model, from which both the HTML and the PDF are rendered.

A plain `str` is always shown as that text. The only markup is `Math`, whose source must come
from this package and never from a table.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import LiteralString

from boundbench.report.charts import Chart, Panel
from boundbench.results.verdicts import VerdictRow


@dataclass(frozen=True)
class Math:
    """A formula in Typst's notation."""

    source: str


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class File:
    """The name of one of the study's tables, such as "capacity.csv", and a link to it."""

    text: str


@dataclass(frozen=True)
class Ref:
    """Reads "Figure 3" or "Table 2", and links to the block with this key.

    Given verdicts, it links to where the first is shown, or a later one if that is in print.
    """

    key: str | Sequence[VerdictRow]


# A sequence holds more text, joined with no space between. Numbers are rounded for reading.
type Text = str | float | Math | Strong | Code | File | Ref | Sequence[object] | None


def prose(text: LiteralString, *values: Text) -> Text:
    """What stands between two $ signs is typeset. Each {} takes a value, which stays as it is."""
    return [
        [[Math(part) if at % 2 else part for at, part in enumerate(piece.split("$"))], value]
        for piece, value in zip(text.split("{}"), [*values, None], strict=True)
    ]


class Paragraph:
    def __init__(self, *text: Text) -> None:
        self.text = text


@dataclass(frozen=True)
class Theorem:
    """Premises, then the claim on a line of its own, then any remark."""

    title: str
    premises: Text
    claim: Math | None = None
    remark: Text = None
    source: str = ""


@dataclass(frozen=True)
class Table:
    """Columns of numbers align right, and a column with nothing in it is left out."""

    caption: Text
    columns: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    key: str = ""
    shows: Sequence[VerdictRow] = ()


@dataclass(frozen=True)
class Figure:
    """Its data file and text alternative come from the chart. Neighbours stand side by side."""

    key: str  # names its files
    chart: Chart | Panel
    caption: Text
    # A verdict links to the figure or table that shows it among the fewest, or else to a section.
    shows: Sequence[VerdictRow] = ()


@dataclass(frozen=True)
class Listing:
    text: str


@dataclass(frozen=True)
class Details:
    """Folded away in the HTML, and left out of the PDF."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Section:
    """It opens with a paragraph of what was found, which is all that a crowded PDF keeps of it.

    Sections nest. One with no blocks is left out, as are such details and tables.
    """

    title: str
    blocks: Sequence[Block]
    shows: Sequence[VerdictRow] = ()


@dataclass(frozen=True)
class Claim:
    """A theorem, for its row on page one. Claims with one `key` share a row."""

    title: Text  # in words
    verdicts: Sequence[VerdictRow]  # all that test it, its controls too
    formula: Text = None
    tested: Text = None  # how hard
    note: Text = None  # why it failed or says nothing, beyond what its verdicts tell
    key: str = ""
    # The verdicts that measure a share of its bound, if not those that name what is `bounded`.
    bounds: Sequence[VerdictRow] = ()
    causes: Mapping[str, Text] = field(default_factory=dict)  # by subject, in place of its remark


@dataclass(frozen=True)
class Finding:
    """A row of page one."""

    claim: Text
    verdict: str
    checks: Text
    tested: Text
    used: Text
    why: Text
    see: Ref
    share: float  # of the bound that was used, from 0 to 1
    alarming: bool


@dataclass(frozen=True)
class Summary:
    findings: Sequence[Finding]
    words: Text  # what the verdicts mean
    terms: Text


class VerdictTable:
    """Where the HTML lists every verdict, to be sorted and filtered."""


type Block = (
    Paragraph | Theorem | Table | Figure | Listing | Details | Section | Summary | VerdictTable
)


@dataclass(frozen=True)
class Chapter:
    """What one kind of experiment adds to the report."""

    sections: Sequence[Section]
    counts: Mapping[str, int] = field(default_factory=dict)  # by noun, for the subtitle
    # For page one. Verdicts that no chapter claims get a row under their own name.
    claims: Sequence[Claim] = ()
    remarks: Sequence[Text] = ()  # what a reader of that page alone must also know
    terms: Text = None  # explains the words and symbols of its claims
    refutations: Sequence[Figure] = ()  # they go with the failures, ahead of every section
    setting: Sequence[Block] = ()  # they go ahead of the datasets
    # The datasets whose targets it used as labels, and as numbers.
    classified: Collection[str | None] = ()
    regressed: Collection[str | None] = ()


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    answer: Sequence[Block]  # page one
    sections: Sequence[Section]
    pages: int = 15  # that the PDF may take


def fold_long(title: str, table: Table) -> Table | Details:
    return table if len(table.rows) <= 12 else Details(title, [table])


def fold_rest(title: str, blocks: Sequence[Block], shown: int) -> list[Block]:
    """The first few in the running text, and the rest folded away."""
    return [*blocks[:shown], Details(f"{title} ({len(blocks) - shown:,})", blocks[shown:])]
