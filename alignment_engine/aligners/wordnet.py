"""Synonyms from a folder of WordNet's database files, as laid out in wndb(5WN)."""

import os
from functools import cached_property
from pathlib import Path

from alignment_engine.errors import InputError

PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
FOLDER_VARIABLE = "GOLDALIGN_WORDNET"
DEFAULT_FOLDER = Path("/usr/share/wordnet")

_HOW_TO_GET = (
    "On Debian or Ubuntu, run `sudo apt install wordnet-base`. Elsewhere, download WordNet 3 from "
    f"https://wordnet.princeton.edu, unpack it, and set {FOLDER_VARIABLE} to its `dict` folder. "
    "slides-a and slides-c need no WordNet."
)


class WordNet:
    """The copy in `folder`, or else in the folder that GOLDALIGN_WORDNET names, or else Debian's."""

    def __init__(self, folder: str | Path | None = None) -> None:
        named = Path(folder or os.environ.get(FOLDER_VARIABLE) or DEFAULT_FOLDER).expanduser()
        self.folder = named / "dict" if os.path.isdir(named / "dict") else named  # noqa: PTH112
        for name in (f"{kind}.{part}" for kind in ("index", "data") for part in PARTS_OF_SPEECH):
            if not os.access(self.folder / name, os.R_OK):
                raise InputError(
                    f"WordNet was not found: {self.folder} has no readable {name}. {_HOW_TO_GET}"
                )

    def synonyms(self, lemma: str, part: str) -> set[str]:
        """The words of every synset of `lemma` as this part of speech. Phrases contain spaces."""
        if (lemma, part) not in self._index:
            return set()
        words: set[str] = set()
        try:
            entry = self._index[lemma, part].split()
            with (self.folder / f"data.{part}").open("rb") as data:
                for offset in entry[-int(entry[1]) :]:
                    data.seek(int(offset))
                    fields = data.readline().decode(errors="replace").split()
                    if fields[0] != offset:
                        raise ValueError(offset)
                    words.update(fields[4 : 4 + 2 * int(fields[3], 16) : 2])
        except (OSError, ValueError, IndexError):
            raise InputError(
                f"WordNet in {self.folder} is damaged: data.{part} does not match index.{part} "
                f"at {lemma!r}. {_HOW_TO_GET}"
            ) from None
        # An adjective may carry a marker of its position, as in "galore(ip)".
        return {word.partition("(")[0].replace("_", " ").lower() for word in words}

    @cached_property
    def _index(self) -> dict[tuple[str, str], str]:
        index = {}
        for part in PARTS_OF_SPEECH:
            with (self.folder / f"index.{part}").open(encoding="utf-8", errors="replace") as lines:
                for line in lines:
                    lemma, _, entry = line.partition(" ")
                    if lemma:  # the licence's lines start with spaces
                        index[lemma, part] = entry
        return index
