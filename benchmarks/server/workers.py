"""One run on one single-threaded Celery worker, and on two. It needs two idle cores."""

import argparse
import time

from benchmarks.server.stage import stage
from tests.sites import Site, table

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def score(site: Site) -> tuple[float, list[tuple[bytes]]]:
    """The seconds from the request to the finished run, and its stored candidates."""
    start = time.perf_counter()
    run = site.root.post("corpora/large/runs", threshold=0.7)["id"]
    with site.connect() as database:
        while not (
            stored := database.execute(
                f"SELECT candidates_id FROM annotation_run WHERE id = {run}"
            ).fetchone()[0]
        ):
            assert not database.execute("SELECT 1 FROM annotation_job WHERE state = 'failed'").fetchall()
            time.sleep(0.05)
    seconds = time.perf_counter() - start
    return seconds, site.sql(
        f"SELECT data FROM annotation_candidatepage WHERE list_id = {stored} ORDER BY number"
    )


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--segments", type=int, default=40_000)
    arguments.add_argument("--rounds", type=int, default=2)
    options = arguments.parse_args()
    with stage(postgres=True) as scene:
        site = scene.site(redis=True)
        site.serve()
        site.work(**ONE_THREAD)
        site.finish(site.upload("large", {"segments.csv": table(options.segments, documents=200, terms=20)}))
        alone = [score(site) for _ in range(options.rounds + 1)]
        site.work(**ONE_THREAD)
        together = [score(site) for _ in range(options.rounds + 1)]
    assert all(found and found == alone[0][1] for _, found in alone + together)
    # A worker's first run also loads its libraries.
    one, two = (min(seconds for seconds, _ in runs[1:]) for runs in (alone, together))
    print(f"At best, one worker takes {one:.1f} s and two {two:.1f} s: {one / two:.2f} x, same results")


if __name__ == "__main__":
    main()
