"""Through a real server: how long ten annotators wait while a large file is imported."""

import time
from collections.abc import Iterator

from benchmarks.server.crowd import describe, open_campaign, start
from benchmarks.server.stage import parser, stage
from tests.servers import until
from tests.sites import LABELS, Client, Site


def segment_rows(size: int) -> Iterator[str]:
    yield "segment_id,document,text"
    for n in range(size):
        # Ids in no order are the hard case for the index.
        yield f"{n * 2654435761 % 2**32:x},d{n // 50},Sentence {n} tells of the storm and the harbour wall."


def label_rows(size: int, name: str) -> Iterator[str]:
    yield "text_a,text_b,annotator,label"
    for n in range(size):
        pair = n // 2
        yield f"Left {name} {pair}.,Right {name} {pair}.,guest{n % 2},{LABELS[n // 3 % 4]}"


def measure(site: Site, team: list[Client], title: str, rows: Iterator[str], campaign: str = "") -> None:
    text = "\n".join(rows)
    annotators = start(team, "busy", pause=1)
    began = time.perf_counter()
    batch = site.root.post("corpora/busy/imports", campaign=campaign)["id"]
    site.root.upload(f"imports/{batch}/files", [("files", f"{batch}.csv", text)])
    job = site.root.post(f"imports/{batch}/store")["job"]["id"]

    def is_over() -> bool:
        time.sleep(0.5)
        return site.root.get(f"jobs/{job}")["state"] not in ("queued", "running")

    until(is_over, 3600, explain=site.logs)
    seconds = time.perf_counter() - began
    [report] = site.root.get(f"imports/{batch}/files")["results"]
    print(f"{title}, {seconds:.0f} s. {report['message']}\n  {describe(annotators)}", flush=True)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--segments", type=int, default=1_000_000)
    arguments.add_argument("--labels", type=int, default=100_000)
    options = arguments.parse_args()
    with stage(options.postgres) as scene:
        site = scene.site()
        site.serve()
        open_campaign(site, "busy", 200)
        team = site.team("busy", 10)
        annotators = start(team, "busy", pause=1)
        time.sleep(10)
        print(f"With no import\n  {describe(annotators)}", flush=True)
        measure(site, team, "Labels in one transaction", label_rows(6000, "few"), "busy")
        measure(site, team, "Labels for a new campaign", label_rows(options.labels, "new"), "new")
        measure(site, team, "Labels for the campaign in use", label_rows(options.labels, "old"), "busy")
        measure(site, team, "Segments", segment_rows(options.segments))
        print(site.run("verify"), end="")


if __name__ == "__main__":
    main()
