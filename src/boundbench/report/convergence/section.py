"""The order of the sections on convex optimisation."""

from boundbench.experiments.tables import Tables
from boundbench.report.convergence import comparison, failures, gaps, rates, setting, slack, tight
from boundbench.report.convergence.evidence import Evidence
from boundbench.report.document import Section


def sections(tables: Tables) -> list[Section]:
    evidence = Evidence(tables)
    return [
        failures.section(evidence),
        setting.section(evidence),
        gaps.section(evidence, online=False),
        gaps.section(evidence, online=True),
        tight.section(evidence),
        slack.section(evidence),
        rates.section(evidence),
        comparison.section(evidence),
    ]
