"""The weights before any answer. `python -m benchmarks.suggestions DATA --fit` writes their file."""

import json
from pathlib import Path

PRIOR_FILE = Path(__file__).with_name("prior.json")

_PRIOR = json.loads(PRIOR_FILE.read_text(encoding="utf-8"))
LINK_WEIGHTS: dict[str, float] = _PRIOR["link"]
ANSWER_WEIGHTS: dict[str, float] = _PRIOR["answer"]
ROW_FEATURES = tuple(
    name.removeprefix("any link: ") for name in ANSWER_WEIGHTS if name.startswith("any link: ")
)
