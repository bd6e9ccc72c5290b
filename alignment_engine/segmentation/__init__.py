"""From a document's blocks to its segments."""

from alignment_engine.segmentation.cutting import cut

__all__ = ["cut"]
