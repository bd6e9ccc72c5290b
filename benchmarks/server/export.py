"""The CPU time and memory of `goldalign export`, against those of release 0.1 on the same labels.

It needs a clone with the project's history, since the release's code comes from there.
"""

import csv
import json
import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.server.stage import parser, stage
from tests.sites import MANAGE, Site

RELEASE = "dd747a7"

# The study has one time, one duration and a few scores. Real ones all differ, and cost more to write.
_VARY = (
    "UPDATE annotation_pair SET score = score + (position * 7919 % 100003) / 3000017.0",
    "UPDATE annotation_judgment SET seconds = 2 + (assignment_id * 7919 % 30011) / 1000.0, created = {time}",
)
_SECOND, _MICROSECOND = "1700000000 + assignment_id", "100000 + assignment_id % 900000"
_SQLITE_TIME = f"datetime({_SECOND}, 'unixepoch') || '.' || ({_MICROSECOND})"
_POSTGRES_TIME = f"to_timestamp({_SECOND}) + ({_MICROSECOND}) * interval '1 microsecond'"


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:5.1f} s and {self.megabytes:3.0f} MB"


def install_release(site: Site) -> None:
    code = site.folder / "release"
    code.mkdir()
    archive = subprocess.run(["git", "archive", RELEASE], cwd=MANAGE.parent, capture_output=True, check=True)
    subprocess.run(["tar", "x", "-C", code], input=archive.stdout, check=True)
    site.manage = code / "manage.py"
    site.environment["PYTHONPATH"] = str(code)


def build(site: Site, judgments: int) -> None:
    """Each version writes the same study in its own tables. An upgrade of a million would take minutes."""
    site.run("user", "root", "--server-admin", "--token")  # which creates the tables
    study = f"from benchmarks.server.inside import build; build({judgments}, {judgments // 2}, 2)"
    site.run("shell", "--no-imports", "-c", study)
    for statement in _VARY:
        site.sql(statement.format(time=_POSTGRES_TIME if site.database_url else _SQLITE_TIME))
    if site.database_url:
        site.sql("VACUUM ANALYZE")


def export(site: Site, table: str, format: str) -> Cost:
    command = site.command("export", "large", "--table", table, "--format", format)
    with (site.folder / "exported").open("wb") as output:
        child = subprocess.Popen(command, env=site.environment, cwd=site.folder, stdout=output)
    _, child.returncode, used = os.wait4(child.pid, 0)
    assert child.returncode == 0
    return Cost(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def exported_rows(folder: Path, format: str) -> Iterator[dict[str, Any]]:
    with (folder / "exported").open(encoding="utf-8", newline="") as lines:
        yield from map(json.loads, lines) if format == "jsonl" else csv.DictReader(lines)


def count_equal(sites: list[Site], format: str) -> int:
    """The number of rows. Each must have the release's fields with the release's values."""
    count = 0
    for released, current in zip(*(exported_rows(site.folder, format) for site in sites), strict=True):
        assert released.items() <= current.items(), (released, current)
        count += 1
    return count


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--judgments", type=int, default=1_000_000)
    arguments.add_argument("--tables", nargs="+", choices=["judgments", "gold"], default=["judgments"])
    arguments.add_argument("--formats", nargs="+", choices=["jsonl", "csv"], default=["jsonl", "csv"])
    options = arguments.parse_args()
    with stage(options.postgres) as scene:
        sites = [scene.site(), scene.site()]
        install_release(sites[0])
        with ThreadPoolExecutor() as pool:
            list(pool.map(build, sites, [options.judgments] * 2))
        print("CPU and peak memory of the whole command" + ", without the server's" * options.postgres)
        for table in options.tables:
            for format in options.formats:
                released, current = (export(site, table, format) for site in sites)
                rows = f"{count_equal(sites, format):,} equal rows of {table} as {format}"
                ratio = released.seconds / current.seconds
                print(f"  {rows:<44}release {released}, now {current}, {ratio:.1f} x", flush=True)


if __name__ == "__main__":
    main()
