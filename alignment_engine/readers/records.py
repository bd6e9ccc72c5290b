"""Names that are defined in `alignment_engine.segmentation`."""

from alignment_engine.segmentation.blocks import Block, Document
from alignment_engine.segmentation.cutting import SEGMENTATIONS

__all__ = ["SEGMENTATIONS", "Block", "Document"]
