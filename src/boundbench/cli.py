"""The command line. Each command imports what it needs, so that --help is quick."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from boundbench.errors import InputError
from boundbench.jobs.outcome import BAD_INPUT, REFUTED, plain_errors
from boundbench.jobs.pipes import outlive_readers
from boundbench.jobs.process import importing, short_lived, use_one_thread

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("boundbench", version("boundbench"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Test optimisation and learning algorithms against their theorems."""


@app.command(context_settings={"ignore_unknown_options": True})
def run(
    words: Annotated[list[str] | None, Argument(metavar="[STUDY] [SNAKEMAKE FLAGS]")] = None,
    cores: Annotated[str | None, Option(metavar="N", help="All of them by default.")] = None,
    profile: Annotated[
        list[str] | None, Option(metavar="NAME", help="`slurm`, or any Snakemake profile.")
    ] = None,
) -> None:
    """Run a study: the given file, or study.yaml, or else the default study.

    Exits 0 when all is well, 1 on a crash, 2 on bad input, and 3 when a claim is refuted, a control
    survives or a solver breaks its invariants.
    """
    with importing():
        from boundbench.jobs.launch import launch

    raise typer.Exit(
        launch(profile or [], [*(words or []), *(["--cores", cores] if cores else [])])
    )


@app.command()
def init(
    study: Annotated[Path, Argument(help="The file to write.")] = Path("study.yaml"),
    data: Annotated[Path | None, Option(help="Such as a CSV, .xlsx or LIBSVM file.")] = None,
    target: Annotated[str | None, Option(help="A column's name, or position from 0.")] = None,
    positive: Annotated[str | None, Option(help="The label that becomes +1.")] = None,
    test_file: Annotated[Path | None, Option(help="Rows to measure test error on.")] = None,
    drop: Annotated[list[str] | None, Option(help="A column to leave out.")] = None,
    categorical: Annotated[list[str] | None, Option(help="A column of categories.")] = None,
    missing: Annotated[str | None, Option(help="error, drop or mean.")] = None,
    skip: Annotated[int | None, Option(help="Lines to pass over at the top.")] = None,
    header: Annotated[bool | None, Option(help="Whether the first row names columns.")] = None,
    row_names: Annotated[bool | None, Option(help="Whether column 0 names the rows.")] = None,
    delimiter: Annotated[str | None, Option(help="Such as ';' or '\\t'.")] = None,
    decimal: Annotated[str | None, Option(help="The decimal mark: '.' or ','.")] = None,
    thousands: Annotated[str | None, Option(help="The thousands separator, if any.")] = None,
    sheet: Annotated[str | None, Option(help="The name of a workbook's sheet.")] = None,
    encoding: Annotated[str | None, Option(help="Such as cp1252; UTF-8 by default.")] = None,
) -> None:
    """Write a commented study, fitted to a data file if one is given."""
    keys = _given(**locals())
    from boundbench.jobs.ownership import unused_name
    from boundbench.study.starter import starter_study
    from boundbench.study.syntax import parse

    if study.exists():
        raise InputError(f"{study} already exists; remove it, or name another file")
    own = {key: value for key, value in keys.items() if key not in ("study", "data", "target")}
    if (target or own) and not data:
        raise InputError("these options describe a data file; name it with --data")
    text = starter_study(data, target, study.parent, lambda name: unused_name(name, study), **own)
    study.parent.mkdir(parents=True, exist_ok=True)
    with study.open("x", encoding="utf-8") as file:
        file.write(text)
    (dataset,) = parse(text)[1]["datasets"].values()
    if dropped := dataset.get("drop"):
        print(f"Left out of the features, under `drop`: {', '.join(map(str, dropped))}.")
    print(f"Wrote {study}. Read it, then: boundbench run {study}")


@app.command()
def verify(
    results: Annotated[Path, Argument(help="A folder such as results/default.")],
    run_plugins: Annotated[
        bool, Option("--run-plugins", help="Run the study's own objectives to recheck them too.")
    ] = False,
) -> None:
    """Recheck stored certificates, tables and verdicts, without calling a solver.

    Exits 0 when all is well, 2 when parts are missing, and 3 when something was altered.
    """
    from boundbench.jobs.verify import verify_results

    try:
        findings = verify_results(results, run_plugins)
    except MemoryError:
        raise OSError(f"there is not enough memory to verify {results}") from None
    print(findings)
    raise typer.Exit(REFUTED if findings.faults else BAD_INPUT if findings.missing else 0)


@app.command()
def challenge(
    file: Annotated[Path, Argument(metavar="FILE.py", help="A plugin file.")],
    solvers: Annotated[
        list[str] | None,
        Argument(metavar="[SOLVER ...]", help="By default, all that make a claim."),
    ] = None,
    seed: Annotated[int, Option(help="Of the search.")] = 0,
    effort: Annotated[float, Option(help="A multiple of the usual work.")] = 1.0,
    save: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write each counterexample to SOLVER.npz there.")
    ] = None,
) -> None:
    """Look for problems that break the claims in a plugin file. It needs no study and no data.

    Exits 3 when a claim is refuted, and 2 on bad input or when a solver could not be tested at all.
    """
    use_one_thread()  # its matrices are small
    from boundbench.challenges.files import challenge_file

    outcomes = []
    for name, found in challenge_file(file, solvers or [], seed, effort):
        print(found, flush=True)
        outcomes.append(found.verdict.verdict)
        if save and outcomes[-1] == "refuted":
            save.mkdir(parents=True, exist_ok=True)
            found.save(path := save / f"{name}.npz")
            print(f"  Wrote {path}, which bb.load_problem reads.")
    untested = BAD_INPUT if "premise_failed" in outcomes else 0
    raise typer.Exit(REFUTED if "refuted" in outcomes else untested)


@app.command()
def clean(
    study: Annotated[
        Path | None, Argument(help="By default study.yaml, or else the default study.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", "-n", help="Only say what would go.")] = False,
) -> None:
    """Delete the stored jobs that a study no longer names."""
    from boundbench.jobs.clean import clean
    from boundbench.jobs.launch import HOME, STARTER

    default = STARTER if STARTER.exists() else HOME / "config" / "config.yaml"
    print(clean(study or default, dry_run))


@app.command()
def plan(
    epsilon: Annotated[float, Option(help="The gap or error to reach.")],
    study: Annotated[Path | None, Argument(help="Take the constants from this study.")] = None,
    delta: Annotated[float | None, Option(help="The chance of missing it.")] = None,
    solver: Annotated[str | None, Option(help="Only this solver.")] = None,
    D: Annotated[float | None, Option("--D", help="The domain's diameter.")] = None,
    G: Annotated[float | None, Option("--G", help="A bound on the gradients.")] = None,
    R: Annotated[float | None, Option("--R", help="The start's distance to an optimum.")] = None,
    L: Annotated[float | None, Option("--L", help="Smoothness.")] = None,
    mu: Annotated[float | None, Option(help="Strong convexity.")] = None,
    gamma: Annotated[float | None, Option(help="The weak learner's edge.")] = None,
    rows: Annotated[int | None, Option(help="The size of the sample to boost on.")] = None,
    features: Annotated[int | None, Option(help="The number of features.")] = None,
    vc: Annotated[int | None, Option(help="A VC dimension.")] = None,
) -> None:
    """How many steps, rounds or samples the theory asks for."""
    keys = _given(**locals())
    from boundbench.study.planning import plan

    print(plan(**keys))


@app.command("list")
def list_all(
    study: Annotated[Path | None, Argument(help="Include this study's plugins.")] = None,
) -> None:
    """Show what a study can name, and each solver's guarantee."""
    from boundbench.study.listing import listing

    print(listing(study))


@app.command()
def schema() -> None:
    """Print the JSON schema of a study, for editors."""
    from boundbench.study.study import schema_text

    print(schema_text())


def main() -> None:
    outlive_readers()
    if sys.argv[1:2] == ["run"]:  # at once, so that the template's imports overlap Snakemake's
        from boundbench.jobs.template import start_template

        use_one_thread()  # Snakemake loads BLAS too, whose idle threads spin
        start_template()
    with short_lived(), plain_errors():
        app()
