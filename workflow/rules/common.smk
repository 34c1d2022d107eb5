from boundbench.jobs.limits import priority
from boundbench.jobs.outcome import VERDICTS
from boundbench.jobs.plan import MEASURING
from boundbench.results.tables import PROMISED, PROVENANCE

ENVIRONMENT = Path(workflow.basedir, "workflow", "envs", "boundbench.yaml")
COMMAND = "{params.command:q} > {log:q} 2>&1"


def job_of(kind, wildcards):
    """A rule with no wildcard has one job."""
    return plan.jobs[f"{kind}/{wildcards.job}"] if wildcards else plan.only(kind)


def inputs(kind):
    # A key already covers the inputs, so their timestamps must not count.
    return lambda wildcards: ancient(plan.inputs(job_of(kind, wildcards)))


def command(kind):
    # Taking `output` tells Snakemake not to rerun a job just because this changes.
    return lambda wildcards, output: plan.command(
        kind if kind == VERDICTS else job_of(kind, wildcards).id
    )


def memory(kind):
    return lambda wildcards, attempt: job_of(kind, wildcards).memory(attempt)


def minutes(kind):
    return lambda wildcards, attempt: job_of(kind, wildcards).minutes(attempt)


def longest_first(kind):
    return lambda wildcards: priority(job_of(kind, wildcards))


def group_if_small(kind):
    return lambda wildcards: kind if job_of(kind, wildcards).is_small else None
