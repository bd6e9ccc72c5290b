"""Make the checkout's .venv with the pinned versions. It needs only the standard library."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(*extras: str) -> None:
    """Install the project with these extras, unless that was done since the pins last changed."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"goldalign needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    pins = ROOT / "requirements.lock"
    wanted = hashlib.sha256(pins.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / "-".join(["installed", *extras])
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing goldalign into {VENV}. This takes a minute or two, once.", file=sys.stderr)
    if not PYTHON.with_name("pip.exe" if os.name == "nt" else "pip").exists():
        venv.create(VENV, with_pip=True)
    project = f".[{','.join(extras)}]" if extras else "."
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-c", pins, "-e", project], cwd=ROOT):
        sys.exit("The installation failed. pip's messages above say why.")
    stamp.write_text(wanted)


def become(*arguments: str) -> None:
    """Carry on as the venv's Python, so that signals reach it directly."""
    os.chdir(ROOT)
    if os.name == "nt":
        sys.exit(subprocess.call([PYTHON, *arguments]))
    os.execv(PYTHON, [str(PYTHON), *arguments])


if __name__ == "__main__":
    install(*sys.argv[1:])
