"""The size of an install without bytecode, in a new environment, and its largest parts.

python -m benchmarks.install_size [--extras parquet,client]
"""

import argparse
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).parent.parent
_SHOWN = 12


def megabytes(path: Path) -> float:
    """On disk, as `du -m` counts them."""
    return sum(entry.lstat().st_blocks for entry in (path, *path.rglob("*"))) * 512 / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--extras", default="", help="with commas")
    extras = parser.parse_args().extras
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder, symlinks=True, with_pip=True)
        empty = megabytes(folder)
        install = [folder / "bin/python", "-I", "-m", "pip", "install", "--quiet", "--no-compile"]
        project = f".[{extras}]" if extras else "."
        if subprocess.call([*install, "-c", "requirements.lock", project], cwd=ROOT):
            sys.exit("The installation failed. pip's messages above say why.")
        parts = [(megabytes(part), part.name) for part in folder.glob("lib/*/site-packages/*")]
        for size, part in sorted(parts, reverse=True)[:_SHOWN]:
            print(f"{size:5.0f} MB  {part}")
        print(f"{megabytes(folder):5.0f} MB  in all, of which the empty environment is {empty:.0f} MB")


if __name__ == "__main__":
    main()
