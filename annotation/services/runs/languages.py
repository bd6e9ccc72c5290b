"""What a corpus's languages mean for its runs: the method, the model, and what to tell the user."""

from collections.abc import Iterator, Sequence

from alignment_engine.errors import InputError
from alignment_engine.records import Segment as Record
from alignment_engine.scoring import cross_lingual
from alignment_engine.text.guessing import mismarked
from alignment_engine.text.languages import language_name
from annotation.errors import Refused
from annotation.models import Run
from annotation.services.corpora import corpora

EMBEDDINGS = "embeddings"
NO_CANDIDATES = (
    "No pair reached the threshold. Lower it, or choose the adaptive order, which needs none. If the "
    "documents are in different languages, give each its own language, and a multilingual model will be used."
)


def model_for(method: str, model: str, crossed: Sequence[str]) -> str:
    """The embedding model of a run whose pairs cross these languages, or empty if its method takes none."""
    if not crossed or method not in (EMBEDDINGS, Run.BEST):
        return model
    from alignment_engine.scoring.embeddings import check_installed

    try:
        check_installed()
    except InputError as error:
        raise Refused(
            f"{cross_lingual.describe(crossed)}, so scoring takes a multilingual model. {error} "
            "(To compare words all the same, choose the method svsm.)"
        ) from None
    return model or cross_lingual.default_model()


def notes(run: Run, records: Sequence[Record], crossed: Sequence[str]) -> Iterator[str]:
    if run.method == Run.IMPORTED:
        return
    if crossed and run.model:
        yield f"{cross_lingual.describe(crossed)}, so the embedding model {run.model} compares them."
    elif crossed:
        yield (
            f"{cross_lingual.describe(crossed)}, and {run.method} compares words, so it will miss most pairs "
            "between them. Choose the method embeddings or best: both then use a multilingual model."
        )
    if found := mismarked(records, run.corpus.language):
        segment, guess = found
        marked = language_name(segment.language or run.corpus.language)
        yield (
            f"The document {segment.document!r} is marked {marked}, but looks like {language_name(guess)}. "
            "Different languages share few words, so few pairs will be found. Give each document its own "
            "language, with a language column or the import's language: a multilingual model is then used."
        )


def ranking_model(run: Run) -> str:
    """The model for the adaptive order of a campaign that names none: the run's, across languages."""
    return run.model if run.model and len(corpora.languages(run.corpus)) > 1 else ""
