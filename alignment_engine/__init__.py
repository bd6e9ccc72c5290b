"""Text alignment without a database: records and arrays in, records and numbers out.

The names in `__all__` are the public interface. Everything else may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from alignment_engine.errors import InputError
    from alignment_engine.ranking.ranker import PairRanker
    from alignment_engine.readers.files import read_segments
    from alignment_engine.records import Segment
    from alignment_engine.scoring.methods import similarity
    from alignment_engine.suggestions.aligner import DocumentAligner

__all__ = ["DocumentAligner", "InputError", "PairRanker", "Segment", "read_segments", "similarity"]

# Loaded on first use, so that a command pays for scikit-learn or the readers only when it needs them.
_MODULES = {
    "DocumentAligner": "suggestions.aligner",
    "InputError": "errors",
    "PairRanker": "ranking.ranker",
    "Segment": "records",
    "read_segments": "readers.files",
    "similarity": "scoring.methods",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
