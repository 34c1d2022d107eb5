"""Run one job of a plan: python -m boundbench.jobs PLAN JOB."""

import sys

from boundbench.jobs.handover import hand_over


def _do_it_here(plan_file: str, job_id: str) -> int:
    from pathlib import Path

    from boundbench.jobs.perform import main
    from boundbench.jobs.plan import Plan
    from boundbench.jobs.process import short_lived, use_one_thread

    use_one_thread()
    with short_lived():
        return main(Plan.read(Path(plan_file)), job_id)


if __name__ == "__main__":
    code = hand_over(sys.argv[1:])
    sys.exit(_do_it_here(*sys.argv[1:]) if code is None else code)
