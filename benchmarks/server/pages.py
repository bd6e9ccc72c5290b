"""Pages, lists and exports with a million judgments, against a thousand. Times are medians."""

import os
import subprocess

import numpy as np

from benchmarks.server.stage import parser, stage
from tests.sites import Site

API = "/api/v1/campaigns/large"
TABLES = "/api/v1/corpora/large/tables"
URLS = [
    *(
        ("ada", f"/campaigns/large{page}")
        for page in ("", "/adjudicate", "/agreement", "/export", "/quality")
    ),
    *(("ada", page) for page in ("/", "/corpora/large", "/corpora/large/documents", f"{API}/progress")),
    *(("ada", f"{API}/adjudications?list={which}") for which in ("disputed", "skipped", "settled")),
    *(("ada", f"{TABLES}/{table}") for table in ("judgments", "gold", "candidates")),
    *(("ann", page) for page in ("/campaigns/large/label", "/campaigns/large/history", f"{API}/history")),
]


def export(site: Site, table: str) -> str:
    command = site.command("export", "large", "--table", table)
    with subprocess.Popen(command, env=site.environment, stdout=subprocess.PIPE) as child:
        assert child.stdout
        lines = sum(1 for _ in child.stdout)
        _, status, used = os.wait4(child.pid, 0)
    assert status == 0
    return (
        f"{lines:,} rows in {used.ru_maxrss / 1024:.0f} MB and {used.ru_utime + used.ru_stime:.1f} s of CPU"
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--judgments", type=int, default=1_000_000)
    arguments.add_argument("--rounds", type=int, default=15)
    arguments.add_argument("--no-exports", action="store_true")
    options = arguments.parse_args()
    with stage(options.postgres) as scene:
        sites = [scene.site(), scene.site()]
        probes = [scene.probe(site) for site in sites]
        for probe, judgments in zip(probes, (1000, options.judgments), strict=True):
            probe("build", judgments, judgments // 2, 2)
        assert not probes[0]("problems")
        for name, url in URLS:
            rounds = [[probe("get", name, url) for probe in probes] for _ in range(options.rounds)]
            small, large = 1000 * np.median(rounds, axis=0)
            clock, cpu = large / small
            times = f"{small[0]:6.1f} ms {large[0]:7.1f} ms"
            print(f"{url:<54}{times} {clock:6.2f} x, in CPU {cpu:.2f} x", flush=True)
        for table in () if options.no_exports else ("judgments", "gold"):
            print(f"export of {table}: {'; '.join(export(site, table) for site in sites)}", flush=True)


if __name__ == "__main__":
    main()
