"""The public address of `embed`."""

from alignment_engine.scoring.embeddings import embed

__all__ = ["embed"]
