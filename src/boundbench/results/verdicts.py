"""The tables that follow from the measured ones."""

import math

from boundbench.experiments.tables import Row, Tables
from boundbench.results import judge_convergence, judge_demonstrations, judge_learning
from boundbench.results.rates import rates
from boundbench.theory.verdicts import Verdict

_JUDGES = (judge_convergence, judge_learning, judge_demonstrations)


def judged(measured: Tables, false_alarm: float) -> Tables:
    verdicts = [verdict for each in _JUDGES for verdict in each.judge(measured, false_alarm)]
    fitted = {"rates": rows} if (rows := rates(measured)) else {}
    return measured | fitted | {"verdicts": list(map(_row, verdicts))}


def _row(verdict: Verdict) -> Row:
    absent = {key: None for key in ("measured", "bound") if math.isnan(getattr(verdict, key))}
    flags = {
        key: bool(getattr(verdict, key)) for key in ("vacuous", "control", "fault", "alarming")
    }
    return vars(verdict) | absent | flags
