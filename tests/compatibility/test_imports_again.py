"""Files that version 0.1 imported, and read otherwise than today's readers do, are imported again.

Version 0.1 made the database in `0.1-misread` by running `IMPORTS` on the folders beside it.
"""

import gzip
import json
from pathlib import Path

from tests.sites import Site

FOLDER = Path(__file__).parent / "0.1-misread"
IMPORTS = [["texts"], ["sentences", "--segment", "sentence"], ["pairs", "--pairs", "pilot"]]
TABLES = ("document", "segment", "uncutdocument", "pair", "assignment", "judgment", "prediction")
DELETE = "from annotation.models import Document; Document.objects.get(name='N2').delete()"


def test_nothing_is_added_or_changed(tmp_path):
    with Site(tmp_path) as site:
        site.database_file.parent.mkdir(exist_ok=True)
        site.database_file.write_bytes(gzip.decompress((FOLDER / "goldalign.sqlite3.gz").read_bytes()))
        site.run("verify")

        def rows():
            site.sql("UPDATE annotation_document SET original_id = NULL")  # a PDF is now kept, to be shown
            return [site.sql(f"SELECT * FROM annotation_{table}") for table in TABLES]

        before = rows()
        assert ("It held 101 litres.",) in site.sql("SELECT text FROM annotation_segment")
        for folder, *flags in IMPORTS:
            files = json.loads(site.run("import", "tides", FOLDER / folder, *flags, "--json"))["files"]
            assert [file["state"] for file in files] == ["duplicate"] * len(list((FOLDER / folder).iterdir()))
        assert rows() == before

        # Of a file with several documents, only the one that was deleted comes back.
        site.run("shell", "-c", DELETE)
        [file] = json.loads(site.run("import", "tides", FOLDER / "texts/many.sgm", "--json"))["files"]
        assert [segment["text"] for segment in file["sample"]] == ["It held 10² litres."]
