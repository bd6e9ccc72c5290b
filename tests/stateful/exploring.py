"""Run a state machine on seeded examples.

For a long run, set STUDY_EXAMPLES to some hundreds, and any STUDY_SEED.
"""

import os

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.stateful.machine import Study


def explore(task, examples, machine=Study):
    options = settings(
        max_examples=int(os.environ.get("STUDY_EXAMPLES", examples)),
        stateful_step_count=25,
        phases=[Phase.generate],  # a step is too slow for shrinking
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    seeded = seed(int(os.environ.get("STUDY_SEED", 0)))(lambda: machine(task))
    run_state_machine_as_test(seeded, settings=options)
