"""Set up and run the tests: all of them on SQLite, then those that use the database on PostgreSQL.

Further arguments go to pytest. `-m "not slow"` takes about a minute.
"""

import argparse
import os
import shutil
import subprocess
import sys

from environment import PYTHON, ROOT, VENV, install

SETTINGS = {"sqlite": "tests.settings", "postgresql": "tests.settings_postgresql"}
PASSED, NO_TESTS = 0, 5  # pytest's exit statuses


def install_seaweedfs() -> None:
    """The S3 server that the tests start. Debian has none, so it comes from conda-forge."""
    folder = VENV / "seaweedfs"
    if not (shutil.which("weed") or (folder / "bin" / "weed").exists()) and shutil.which("micromamba"):
        subprocess.check_call(["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", "seaweedfs"])


def install_node_packages() -> None:
    """Among them is the OpenID provider that the tests start."""
    if shutil.which("npm") and not (ROOT / "frontend" / "node_modules" / "oidc-provider").exists():
        flags = ["--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.check_call([shutil.which("npm") or "", "--prefix", ROOT / "frontend", "install", *flags])


def variables() -> dict[str, str]:
    """The tests start hundreds of commands, each of which would compile the source again without bytecode."""
    kept = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return kept | {"OPENBLAS_THREAD_TIMEOUT": "4"}  # or idle threads spin, and slow the other workers


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--database", choices=SETTINGS, help="run on this one only")
    options, pytest_arguments = parser.parse_known_args()
    databases = [options.database] if options.database else list(SETTINGS)
    if "not slow" in pytest_arguments:
        databases = databases[:1]  # every test counts as slow on PostgreSQL, so save collecting them again
    install("embeddings", "lint", "s3", "speech", "test")
    install_seaweedfs()
    install_node_packages()
    status = NO_TESTS
    for database in databases:
        command = [PYTHON, "-m", "pytest", "--ds", SETTINGS[database], "--numprocesses=2", "--dist=loadfile"]
        latest = subprocess.call([*command, *pytest_arguments], cwd=ROOT, env=variables())
        if latest not in (PASSED, NO_TESTS):
            return latest
        status = min(status, latest)
    return status


if __name__ == "__main__":
    sys.exit(main())
