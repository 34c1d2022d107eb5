"""Run one job, in the template if there is one: python -m boundbench.jobs PLAN JOB."""

import sys

from boundbench.jobs.handover import hand_over

if __name__ == "__main__":
    if (code := hand_over(sys.argv[1:])) is None:
        from boundbench.jobs.perform import main

        code = main(*sys.argv[1:])
    sys.exit(code)
