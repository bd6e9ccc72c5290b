import random

import pytest

from alignment_engine.originals.file_names import Named, pair_up


def joined(originals, texts):
    originals, texts = ([Named(name, is_new=True) for name in names.split()] for names in (originals, texts))
    pairs, reasons = pair_up(originals, texts)
    return {texts[t].name: originals[o].name for t, o in pairs.items()}, {originals[o].name for o in reasons}


@pytest.mark.parametrize(
    "text", ["talk.vtt", "Talk.SRT", "talk.en.vtt", "talk.wav.json", "text/talk.eaf", "talk"]
)
def test_a_text_answers_to_its_stem(text):
    assert joined("talk.wav", f"{text} talk2.vtt talk.2.vtt") == ({text: "talk.wav"}, set())


def test_namesakes_go_by_folder_or_not_at_all():
    assert joined("a/t.wav", "a/t.vtt b/t.vtt") == ({"a/t.vtt": "a/t.wav"}, set())
    assert joined("a/t.wav b/t.wav", "a/t.vtt") == ({"a/t.vtt": "a/t.wav"}, set())
    assert joined("t.wav", "a/t.vtt b/t.vtt") == ({}, {"t.wav"})
    assert joined("a/t.wav b/t.wav", "t.vtt") == ({}, {"a/t.wav", "b/t.wav"})
    assert joined("t.mp4 t.wav", "t.vtt t.srt") == ({"t.vtt": "t.mp4", "t.srt": "t.mp4"}, {"t.wav"})


def test_parallel_folders_pair_up_in_any_order():
    rng = random.Random(0)
    wanted = {f"text/day{day}/{n}.vtt": f"sound/day{day}/{n}.wav" for day in range(4) for n in range(5)}
    for _ in range(20):
        texts, originals = (" ".join(rng.sample([*names], 20)) for names in (wanted, wanted.values()))
        assert joined(originals, texts) == (wanted, set())
