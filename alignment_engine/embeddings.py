"""`embed`, under its documented name."""

from alignment_engine.scoring.embeddings import embed

__all__ = ["embed"]
