"""The formats that hold a whole data set. Those of single tables are in `tables`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from alignment_engine.writers.beads import BEADS, write_beads
from alignment_engine.writers.dataset import Dataset, File
from alignment_engine.writers.huggingface import write_huggingface
from alignment_engine.writers.parallel import write_parallel
from alignment_engine.writers.retrieval import write_beir, write_qrels
from alignment_engine.writers.sentence_pairs import write_msrp, write_sts
from alignment_engine.writers.study import report_files
from alignment_engine.writers.tei import write_tei
from alignment_engine.writers.tmx import write_tmx


class FileFormat(NamedTuple):
    write: Callable[[Dataset], Iterator[bytes]]
    extension: str
    content_type: str
    title: str
    options: tuple[str, ...] = ()  # those of `Dataset` that it takes
    needs_text: bool = False
    needs_aligned: bool = False
    needs_blocks: bool = False


class FolderFormat(NamedTuple):
    write: Callable[[Dataset], Iterator[File]]
    title: str
    options: tuple[str, ...] = ()
    needs_text: bool = False
    needs_aligned: bool = False
    needs_blocks: bool = False
    main_file: str = ""  # where the folder has just one of this name, it is of use alone


_TSV = "text/tab-separated-values; charset=utf-8"
_TMX = "application/x-tmx+xml; charset=utf-8"

DATASET_FORMATS: dict[str, FileFormat | FolderFormat] = {
    "huggingface": FolderFormat(write_huggingface, "Hugging Face folder", ("standoff", "creator", "url")),
    "qrels": FileFormat(
        write_qrels, "qrels", "text/plain; charset=utf-8", "TREC qrels", ("both_ways",), needs_aligned=True
    ),
    "beir": FolderFormat(write_beir, "BEIR folder", ("both_ways",), needs_text=True, needs_aligned=True),
    "sts": FileFormat(write_sts, "sts.tsv", _TSV, "STS benchmark", needs_text=True),
    "msrp": FileFormat(write_msrp, "msrp.tsv", _TSV, "MSRP", needs_text=True),
    "tei": FileFormat(write_tei, "xml", "application/tei+xml; charset=utf-8", "TEI", ("standoff",)),
    "tmx": FileFormat(
        write_tmx,
        "tmx",
        _TMX,
        "TMX translation memory",
        needs_text=True,
        needs_aligned=True,
        needs_blocks=True,
    ),
    "parallel": FolderFormat(
        write_parallel, "Line-parallel files", needs_text=True, needs_aligned=True, needs_blocks=True
    ),
    "beads": FolderFormat(write_beads, "Bead lists", needs_text=True, needs_blocks=True, main_file=BEADS),
    "report": FolderFormat(report_files, "Report with figures and LaTeX tables"),
}
