import pytest

SYNSETS = {
    "noun": [["car", "automobile", "motor_vehicle"], ["book", "volume"]],
    "verb": [["book", "reserve"], ["buy", "purchase"]],
    "adj": [["plentiful", "galore(ip)"]],
    "adv": [["quickly", "rapidly"]],
}


@pytest.fixture
def wordnet(tmp_path):
    """A few synsets in WordNet's own file format."""
    for part, synsets in SYNSETS.items():
        letter = "r" if part == "adv" else part[0]
        data = index = "  1 The licence stands here.\n"
        for synset in synsets:
            offset = f"{len(data):08}"
            words = " ".join(f"{word} 0" for word in synset)
            data += f"{offset} 00 {letter} {len(synset):02x} {words} 000 | a gloss\n"
            index += "".join(f"{word.partition('(')[0]} {letter} 1 1 @ 1 0 {offset}  \n" for word in synset)
        (tmp_path / f"data.{part}").write_bytes(data.encode())
        (tmp_path / f"index.{part}").write_bytes(index.encode())
    return tmp_path
