"""A claim plus a label, against a bare request, at three sizes. The sizes take turns; times are medians."""

import numpy as np

from benchmarks.server.stage import parser, stage

SIZES = {
    "10,000 candidates": (10_000, 0),
    "10 million": (10_000_000, 0),
    "10 million, one 100,000 ahead": (10_000_000, 100_000),
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--rounds", type=int, default=500)
    options = arguments.parse_args()
    with stage(options.postgres) as scene:
        probes = {name: scene.probe(scene.site()) for name in SIZES}
        for name, probe in probes.items():
            probe("build", *SIZES[name], 1)
            probe("label_rounds", 20)
        times: dict[str, list[tuple[np.ndarray, ...]]] = {name: [] for name in SIZES}
        for _ in range(options.rounds // 10):
            for name, probe in probes.items():
                times[name] += probe("label_rounds", 10)
    for clock, title in enumerate(("By the clock", "CPU of the web process")):
        print(title)
        medians = {name: 1000 * np.median(found, axis=0)[:, clock] for name, found in times.items()}
        smallest = next(iter(medians.values()))
        for name, (bare, *both) in medians.items():
            print(f"  {name}: a bare request takes {bare:.2f} ms")
            for kind, own, small in zip(("new pair", "second label"), both, smallest[1:], strict=True):
                print(
                    f"    {kind:<13}{own:6.2f} ms, {own / bare:.2f} x bare, {own / small:.2f} x the smallest"
                )


if __name__ == "__main__":
    main()
