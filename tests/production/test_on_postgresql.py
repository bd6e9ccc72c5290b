import os
import subprocess
import sys

from tests.sites import MANAGE

SHARED = ["app/test_labelling.py", "app/test_verify.py", "app/test_agreement.py", "concurrency"]


def test_labels_agreement_and_races_hold_on_postgresql_too(postgres):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            *(f"tests/{path}" for path in SHARED),
        ],
        env=environment | {"GOLDALIGN_TEST_DATABASE_URL": postgres.new_database()},
        cwd=MANAGE.parent,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
