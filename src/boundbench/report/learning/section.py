"""The learning half of the report."""

from boundbench.experiments.tables import Tables
from boundbench.report.document import Section
from boundbench.report.learning import boosting, capacity, generalization


def sections(tables: Tables) -> list[Section]:
    parts = {"boosting_runs": boosting, "generalization": generalization, "capacity": capacity}
    return [part.section(tables) for table, part in parts.items() if tables.get(table)]
