"""The end of the report: every verdict, the study file, and the provenance."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from boundbench.experiments.tables import Row
from boundbench.report.document import (
    Block,
    Code,
    Listing,
    Paragraph,
    Section,
    Strong,
    Table,
    VerdictTable,
    fold_long,
)
from boundbench.report.rows import column
from boundbench.report.verdicts import condensed
from boundbench.report.words import number
from boundbench.theory.verdicts import TOLERANCE

MEANINGS = {
    "holds": f"The measurement is within its bound, to a relative {number(TOLERANCE)}. For a "
    "claim about an expectation, this means that the test did not refute it.",
    "holds, vacuous": "A solver that never moves would pass too, an error bound is ½ or more, or "
    "no count could have exceeded the bound.",
    "refuted": "The measurement exceeds its bound, with all doubt about the optimum and all "
    "allowance for chance granted to the claim.",
    "inconclusive": "The evidence is not precise enough to decide.",
    "premise failed": "The data or problem does not meet the theorem's premises.",
    "fault": "The solver raised an error or broke its own invariants.",
    "control caught": "A run that was wrong on purpose was refuted, as it should be.",
    "control survived": "A run that was wrong on purpose was not refuted.",
}


def verdict_section(verdicts: list[Row]) -> Section:
    if not verdicts:
        return Section("Verdicts", [])
    standings = [name for name in MEANINGS if name in column(verdicts, "standing")]
    counts = Counter((row["claim"], row["standing"]) for row in verdicts)
    tallies = [
        [claim, *(counts[claim, name] or "" for name in standings)]
        for claim in dict.fromkeys(column(verdicts, "claim"))
    ]
    unsettled = [
        [row["subject"], row["claim"], row["standing"], row["note"]]
        for row in verdicts
        if row["standing"] in ("inconclusive", "premise failed")
    ]
    tables = {
        "The counts by claim": Table(
            "Verdicts counted by claim.", ["Claim", *map(str.capitalize, standings)], tallies
        ),
        "The claims left open": Table(
            "Claims that were neither upheld nor refuted.",
            ["Subject", "Claim", "Verdict", "Why"],
            unsettled,
        ),
    }
    meanings = [[Strong(name.capitalize() + ". "), MEANINGS[name], " "] for name in standings]
    folded = [fold_long(title, table) for title, table in tables.items()]
    every = VerdictTable(fold_long("Every verdict", condensed(verdicts)))
    return Section("Verdicts", [Paragraph(meanings), *folded, every])


def appendix(provenance: Mapping[str, Any]) -> list[Block]:
    facts = [
        [key.replace("_", " "), _flat(provenance[key])]
        for key in ("seed", "false_alarm", "delta", "code", "versions", "machine")
        if key in provenance
    ]
    facts += [[f"SHA-256 of {path}", found] for path, found in provenance.get("files", {}).items()]
    study = provenance.get("study")
    command = Code(f"boundbench verify results/{provenance.get('name', 'NAME')}")
    recheck = Paragraph(command, " checks every certificate and verdict again, with no solver.")
    table = fold_long("Versions and hashes", Table("Provenance.", ["Item", "Value"], facts))
    return [
        Section("The study file", [Listing(study.strip("\n"))] if study else []),
        Section("Provenance", [recheck, table]),
    ]


def _flat(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {_flat(item)}" for key, item in value.items())
    return str(value)
