"""Labels a second through the batch route, against one at a time. The ways take turns; times are medians."""

import numpy as np

from benchmarks.server.stage import parser, stage


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--rounds", type=int, default=50)
    arguments.add_argument("--size", type=int, default=8, help="labels in a batch")
    options = arguments.parse_args()
    with stage(options.postgres) as scene:
        probe = scene.probe(scene.site())
        probe("build", max(10_000, 4 * options.size * (options.rounds + 2)), 0, 1)
        probe("batch_rounds", 2, options.size)
        rates = options.size / np.median(probe("batch_rounds", options.rounds, options.size), axis=0)
        assert probe("problems") == []
    for clock, title in enumerate(("By the clock", "CPU of the web process")):
        print(f"{title}, labels a second")
        for kind, ways in zip(("new pairs", "second labels"), rates[:, :, clock], strict=True):
            for what, (single, batch) in zip(("with claims", "alone"), ways.reshape(2, 2), strict=True):
                row = f"{kind}, {what}"
                print(f"  {row:<28}{single:6.0f} singly,{batch:6.0f} batched, {batch / single:.1f} x")


if __name__ == "__main__":
    main()
