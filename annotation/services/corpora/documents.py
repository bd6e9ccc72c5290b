"""What imports and edits share: the lock on a corpus's texts, and the form of an uncut text."""

from typing import Any

from alignment_engine.records import Segment as Record
from alignment_engine.segmentation.blocks import Block
from annotation.errors import Conflict
from annotation.models import Corpus, Segment, StagedImport


def lock(corpus: Corpus) -> None:
    """Hold the corpus until the transaction ends, so that two imports or edits never hand out one id."""
    Corpus.with_staged.select_for_update(no_key=True).get(pk=corpus.pk)
    if StagedImport.objects.filter(corpus=corpus, is_published=False).exists():
        raise Conflict(
            f"A file is being imported into {corpus.name}. Try again when that is done.", code="busy"
        )


def stored_block(block: Block | Record | Segment) -> dict[str, Any]:
    more = {"parts": block.parts} if isinstance(block, Block) else {"metadata": block.metadata}
    return {"text": block.text, "place": block.place, **more}
