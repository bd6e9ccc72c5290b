"""Every clustering algorithm on short texts with known topics.

    python -m benchmarks.clustering DATA

DATA/topics.csv has the columns segment_id, text and topic.
"""

import argparse
from pathlib import Path

from alignment_engine import read_segments
from alignment_engine.clustering.cluster import ALGORITHMS, cluster_segments
from alignment_engine.clustering.scores import SCORES
from alignment_engine.scoring.methods import Method
from alignment_engine.scoring.metrics import KULLBACK_LEIBLER

# The representations and metrics of the thesis's table 6.13.
METHODS = (
    Method("vsm", "tf*idf"),
    Method("lsa", "tf*idf"),
    Method("svsm", "bintf*idf"),
    Method("vsm", "tf*idf", KULLBACK_LEIBLER),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    segments = read_segments(parser.parse_args().data / "topics.csv")
    gold = {segment.segment_id: {str(segment.metadata["topic"])} for segment in segments}
    print("| Method | Algorithm | F | ARI | V | VI | NVI | BCubed | MAF | Largest cluster | Exponent |")
    print("|---" * 11 + "|")
    for method in METHODS:
        for name in ALGORITHMS:
            result = cluster_segments(segments, name, method=method, gold=gold)
            print(
                f"| `{method}` | {name} |",
                *(f"{result['scores'][score]:z.2f} |" for score in SCORES),
                f"{len(result['clusters'][0]['members']):,} |",
                f"{result['fuzzy']['exponent']} |" if result["fuzzy"] else "|",
                flush=True,
            )


if __name__ == "__main__":
    main()
