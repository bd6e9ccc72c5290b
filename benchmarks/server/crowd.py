"""Through a real server: 100 annotators at once, then labelling while a million candidates are written."""

import time

import numpy as np

from benchmarks.server.stage import parser, stage
from tests.sites import Annotator, Client, Site, table


def describe(annotators: list[Annotator]) -> str:
    for annotator in annotators:
        annotator.finish()
    times = 1000 * np.concatenate([annotator.seconds for annotator in annotators])
    middle, high, longest = np.percentile(times, [50, 95, 100])
    return (
        f"{len(times):,} requests, {sum(annotator.resent for annotator in annotators)} errors; "
        f"median {middle:.0f} ms, 95th percentile {high:.0f} ms, longest {longest:.0f} ms"
    )


def start(team: list[Client], campaign: str, pause: float) -> list[Annotator]:
    annotators = [Annotator(client, campaign, count=5, pause=pause) for client in team]
    for annotator in annotators:
        annotator.start()
    return annotators


def open_campaign(site: Site, name: str, segments: int) -> None:
    site.finish(site.upload(name, {"segments.csv": table(segments)}))
    site.ready(site.root.post(f"corpora/{name}/runs", threshold=0)["id"])
    site.root.post(f"corpora/{name}/campaigns", name=name)


def crowd(site: Site, size: int) -> None:
    open_campaign(site, "crowd", 80)
    team = site.team("crowd", size)
    began = time.perf_counter()
    annotators = start(team, "crowd", pause=0)
    for annotator in annotators:
        annotator.join()
    seconds, labels = time.perf_counter() - began, sum(len(a.acknowledged) for a in annotators)
    print(
        f"{size} annotators who never pause: {labels / seconds:.0f} labels a second; {describe(annotators)}"
    )
    per_pair = "SELECT count(*) AS n FROM annotation_assignment WHERE state = 'labelled' GROUP BY pair_id"
    for count, pairs in site.sql(f"SELECT n, count(*) FROM ({per_pair}) counts GROUP BY n"):
        print(f"  {pairs:,} pairs have {count} labels")


def while_writing(site: Site) -> None:
    open_campaign(site, "busy", 200)
    site.finish(site.upload("million", {"segments.csv": table(1700)}))
    team = site.team("busy", 4)
    annotators = start(team, "busy", pause=0.1)
    time.sleep(5)
    print(f"4 annotators alone: {describe(annotators)}")
    annotators = start(team, "busy", pause=0.1)
    run = site.ready(site.root.post("corpora/million/runs", threshold=0)["id"])
    print(f"  while {run['candidate_count']:,} candidates are written: {describe(annotators)}")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--annotators", type=int, default=100)
    options = arguments.parse_args()
    with stage(options.postgres) as scene:
        site = scene.site(redis=options.postgres)
        site.serve()
        if options.postgres:
            site.work()
        crowd(site, options.annotators)
        while_writing(site)
        print(site.run("verify"), end="")


if __name__ == "__main__":
    main()
