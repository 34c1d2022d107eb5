"""Page one: a row for each theorem, with its verdict and how near it came to failing."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median

from boundbench.report import document as doc
from boundbench.report.document import Chapter, Claim, Code, Finding, Strong, Text
from boundbench.report.words import counted, number, percent, shortened
from boundbench.results.records import grouped, where
from boundbench.results.verdicts import VerdictRow, closeness

# A theorem takes the first of these standings that any of its checks has. With each: the word on
# page one, how a count of such checks reads there, and what the word means.
STANDINGS = {
    "refuted": (
        "refuted",
        "fail",
        "a measurement exceeds its bound, by more than rounding or chance can explain",
    ),
    "fault": ("faulty", "faulty", "the code under test raised an error, or broke its own rules"),
    "control survived": (
        "check too weak",
        "missed a control",
        "a control passed, so a wrong method could pass too",
    ),
    "inconclusive": ("inconclusive", "undecided", "the evidence is not precise enough to decide"),
    "holds": ("holds", "pass", "no check broke the claim, which is evidence and not a proof"),
    "holds, vacuous": (
        "vacuous",
        "vacuous",
        "the check passed, but its bound is so loose that doing nothing would have passed too",
    ),
    "premise failed": (
        "not tested",
        "not tested",
        "the problem does not meet the theorem's premises, so nothing is promised there",
    ),
}


def answer(verdicts: list[VerdictRow], chapters: Sequence[Chapter]) -> list[doc.Block]:
    remarks = [doc.Paragraph(Strong("Note. "), text) for each in chapters for text in each.remarks]
    findings = [_finding(claim) for claim in _claims(verdicts, chapters)]
    if not findings:
        return [doc.Paragraph("This study makes no claim to check."), *remarks]
    words = [word for word, *_ in STANDINGS.values()]
    findings.sort(key=lambda row: min(words.index(row.verdict), words.index("holds")))
    terms = [[each.terms, " "] for each in chapters if each.terms]
    summary = doc.Summary(findings, list(_meanings(verdicts)), terms)
    return [doc.Paragraph(*_lead(findings, verdicts)), *remarks, summary]


def tally(verdicts: list[VerdictRow]) -> str:
    found = Counter(row.standing for row in verdicts)
    counts = (f"{found[name]:,} {word}" for name, (_, word, _) in STANDINGS.items() if found[name])
    return ", ".join(counts)


def _claims(verdicts: list[VerdictRow], chapters: Sequence[Chapter]) -> list[Claim]:
    merged: dict[object, Claim] = {}
    for claim in (claim for each in chapters for claim in each.claims if claim.verdicts):
        if first := merged.get(claim.key):
            claim = replace(
                first,
                verdicts=[*first.verdicts, *claim.verdicts],
                tested=[first.tested, "; " if first.tested and claim.tested else "", claim.tested],
                note=list(filter(None, [first.note, first.note and " ", claim.note])),
                causes={**first.causes, **claim.causes},
            )
        merged[claim.key or len(merged)] = claim
    claimed = {id(row) for claim in merged.values() for row in claim.verdicts}
    rest = grouped((row for row in verdicts if id(row) not in claimed), "claim")
    return [*merged.values(), *(Claim(n[0].upper() + n[1:], rows) for n, rows in rest.items())]


def _finding(claim: Claim) -> Finding:
    by_standing = grouped(claim.verdicts, "standing")
    standing = next((name for name in STANDINGS if name in by_standing), "premise failed")
    bounds = where(claim.bounds or [row for row in claim.verdicts if row.bounded], control=False)
    telling = [row for row in bounds if not row.vacuous and not math.isnan(row.ratio)]
    # Checks beside the bound, such as of a solver's steps, do not make up for a bound untested.
    if standing == "holds" and bounds and not where(bounds, standing="holds"):
        standing = "holds, vacuous" if where(bounds, vacuous=True) else "premise failed"
    deciding = where(bounds, standing=standing) or by_standing.get(standing, [*claim.verdicts])
    deciding = sorted(deciding, key=closeness, reverse=True)
    caught = len(grouped(by_standing.get("control caught", []), "stem"))
    tested = [claim.tested or counted(len(grouped(claim.verdicts, "stem")), "case")]
    why = [] if standing in ("holds", "holds, vacuous") else list(_why(deciding, claim.causes))
    return Finding(
        claim=[claim.title, ": ", claim.formula] if claim.formula else claim.title,
        verdict=STANDINGS[standing][0],
        checks=tally(list(claim.verdicts)),
        tested=[*tested, f"; {counted(caught, 'control')} caught" if caught else ""],
        used=_used([row.ratio for row in telling]),
        why=list(filter(None, [*why, claim.note])),
        see=doc.Ref(deciding),
        share=min(max([0, *(row.ratio for row in telling)]), 1),
        alarming=any(row.alarming for row in claim.verdicts),
    )


def _used(ratios: list[float]) -> Text:
    def share(ratio: float) -> str:
        digits = 6 if 1 + 1e-6 < ratio < 1.01 else 3 if ratio > 0.9 else 2
        return percent(max(ratio, 0), digits) if ratio < 10 else f"{number(ratio)} times"

    if not ratios:
        return "–"
    if max(ratios) <= 0:
        return "0% (measured\u00a00)" if max(ratios) == 0 else "0% (measured below\u00a00)"
    most, typical = share(max(ratios)), share(median(ratios))
    told = len(ratios) > 2 and most != typical and max(ratios) < 1.01
    return [most, f" (median\u00a0{typical})" if told else ""]


def _why(alike: Sequence[VerdictRow], causes: Mapping[str, Text]) -> Iterator[Text]:
    worst = alike[0]
    if worst.steps:
        hard = " (a problem built to be hard)" if worst.tight else ""
        place = [Code(shortened(worst.problem, 60)), hard]
        yield ["On ", place if worst.problem else "a problem built to be hard"]
        setting = worst.stem.partition(f" / {worst.solver} / ")[2]
        yield [", with ", Code(shortened(setting, 60))] if setting else None
        yield f", after {counted(worst.steps, 'step')}"
    else:
        yield ["For ", Code(shortened(worst.subject, 70))]
    if worst.verdict != "premise_failed" and not math.isnan(worst.measured):
        # With as many digits as it takes to tell the two apart.
        pairs = [(number(worst.measured, n), number(worst.bound, n)) for n in range(3, 13)]
        measured, bound = next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])
        yield f", the {worst.bounded or worst.claim} is {measured}, where the claim allows {bound}"
    remark = f": {shortened(worst.remark, 240).rstrip('.')}" if worst.remark else ""
    yield [". ", causes[worst.subject], " "] if worst.subject in causes else f"{remark}. "
    if others := len({row.problem or row.stem for row in alike}) - 1:
        yield f"Likewise in {counted(others, 'other case')}. "


def _lead(findings: list[Finding], verdicts: list[VerdictRow]) -> Iterator[Text]:
    found = Counter(row.verdict for row in findings)
    total = counted(len(findings), "claim")
    if failed := sum(row.alarming for row in findings):
        yield Strong(f"{failed:,} of {total} failed.")
    else:
        others = ", ".join(f"{n:,} {word}" for word, n in found.items() if word != "holds")
        passed = f"{found['holds']:,} of {total} passed" + (f" ({others})" if others else "")
        yield [Strong("Nothing was refuted."), f" {passed}. A pass is evidence, not a proof."]
    yield " A claim is a theorem's promise about a method, and a check compares it with one "
    yield "measurement. "
    if controls := where(verdicts, control=True):
        missed = len(where(controls, alarming=True))
        yield "To show that checks can fail, some ran on controls, which are wrong on purpose; "
        yield f"{missed:,} of those {len(controls):,} passed. " if missed else "all were caught. "
    if risk := sum(row.false_alarm for row in where(verdicts, control=False)):
        yield f"The chance that luck alone refutes a true claim is at most {number(min(1, risk))}."


def _meanings(verdicts: list[VerdictRow]) -> Iterator[Text]:
    present = {row.standing for row in verdicts}
    for name, (word, _, meaning) in STANDINGS.items():
        if name in present:
            yield [Strong(word.capitalize()), f": {meaning}. "]
    yield [Strong("Bound used"), ": the largest measurement as a share of its bound, vacuous "]
    yield "checks aside; at 100% the bound is attained, and beyond that broken. "
