import pytest

from annotation.services.importing import local_files


@pytest.fixture
def bring(tmp_path):
    """Import these texts, by file name, as pairs for a campaign of the corpus "news"."""

    def bring(files, campaign="pilot", store=True, **options):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        corpus = local_files.corpus_for(name="news", language=None)
        paths = [tmp_path / name for name in files]
        return local_files.import_paths(
            corpus=corpus, paths=paths, options=options, campaign=campaign, store=store
        )

    return bring
