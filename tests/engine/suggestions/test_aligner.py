import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from alignment_engine import DocumentAligner, InputError, Segment


def sentence(rng, words=8):
    return " ".join("".join(rng.choices("bdfgklmnprtvz", k=6)) for _ in range(words))


def document(name, texts, group="", modality=""):
    return [Segment(f"{name}{number}", text, name, group, modality) for number, text in enumerate(texts)]


def retelling(seed, count=40, group=""):
    """Two documents and the right answers. A passage is kept, dropped, or split in two."""
    rng, left, right, answers = random.Random(seed), [], [], {}
    for number in range(count):
        parts = [sentence(rng) for _ in range(rng.choice([0, 1, 1, 1, 2]))]
        left.append(" ".join(parts) or sentence(rng))
        answers[f"{group}a{number}"] = [f"{group}b{len(right) + place}" for place in range(len(parts))]
        right += [" ".join([*part.split()[:6], sentence(rng, 2)]) for part in parts]
    return document(f"{group}a", left, group, "old") + document(f"{group}b", right, group, "new"), answers


def strangers(count=60):
    """Two documents with no word in common."""
    rng = random.Random(0)
    return document("a", [sentence(rng) for _ in range(count)]) + document("b", ["ooo"] * count)


def corrections(aligner, answers):
    wrong = []
    for segment_id, answer in answers.items():
        if aligner.suggest(segment_id).counterparts != answer:
            wrong.append(segment_id)
        aligner.observe(segment_id, answer)
    return wrong


@pytest.mark.parametrize("seed", range(3))
def test_finds_kept_dropped_and_split_passages(seed):
    segments, answers = retelling(seed)
    assert len(corrections(DocumentAligner(segments), answers)) <= 2


@pytest.mark.parametrize("seed", range(3))
def test_passages_may_be_answered_in_any_order(seed):
    segments, answers = retelling(seed)
    shuffled = dict(random.Random(seed).sample(list(answers.items()), len(answers)))
    assert len(corrections(DocumentAligner(segments), shuffled)) <= 3


def test_follows_words_where_the_order_is_shuffled():
    rng = random.Random(0)
    texts, order = [sentence(rng) for _ in range(50)], rng.sample(range(50), 50)
    aligner = DocumentAligner(document("a", [texts[place] for place in order]) + document("b", texts))
    assert not corrections(aligner, {f"a{row}": [f"b{place}"] for row, place in enumerate(order)})


def test_a_passage_gets_a_counterpart_in_each_right_document():
    rng = random.Random(0)
    texts = [sentence(rng) for _ in range(12)]
    aligner = DocumentAligner(document("a", texts) + document("b", texts) + document("c", texts[4:]))
    assert aligner.suggest("a6").counterparts == ["b6", "c2"]
    assert aligner.suggest("b6").counterparts == ["c2"]


def test_one_correction_realigns_the_rest():
    rng = random.Random(0)
    texts = [sentence(rng) for _ in range(20)]
    aligner = DocumentAligner(document("a", texts) + document("b", texts * 2))
    for start in (20, 0):
        aligner.observe("a0", [f"b{start}"])
        assert aligner.suggest("a9").shortlist[0] == f"b{start + 9}"
        path = aligner.suggest_many([f"a{row}" for row in range(1, 20)])
        assert [one.counterparts for one in path] == [[f"b{start + row}"] for row in range(1, 20)]


def test_an_answer_below_realigns_the_passages_above():
    rng = random.Random(0)
    texts = [sentence(rng) for _ in range(20)]
    aligner = DocumentAligner(document("a", texts) + document("b", texts * 2))
    for start in (20, 0):
        aligner.observe("a12", [f"b{start + 12}"])
        assert aligner.suggest("a9").shortlist[0] == f"b{start + 9}"


@pytest.mark.parametrize("answer", [lambda row: [], lambda row: [f"b{row}"], lambda row: ["b7"]])
def test_learns_a_habit_that_the_words_do_not_show(answer):
    wrong = corrections(DocumentAligner(strangers()), {f"a{row}": answer(row) for row in range(60)})
    assert len(wrong) <= 6


def test_a_run_is_the_same_in_any_order_and_teaches_nothing():
    segments, answers = retelling(0)
    aligner, ids = DocumentAligner(segments), list(answers)
    before, path = aligner.suggest("a20"), aligner.suggest_many(ids)
    assert sum(one.counterparts != answers[one.segment_id] for one in path) <= 2
    assert aligner.suggest_many(reversed(ids)) == path[::-1]
    assert aligner.suggest("a20") == before
    assert aligner.experience() == aligner.fresh().experience()


@pytest.mark.parametrize("seed", range(12))
def test_only_the_current_answers_matter_and_suggestions_are_well_formed(seed):
    rng = random.Random(seed)
    pool = [*(sentence(rng, rng.randint(1, 9)) for _ in range(8)), "", " ", "?!", "the", "雨が降る", "שלום"]
    sizes = {name: rng.choice([1, 2, 4, 9, 30]) for name in "abc"}
    segments = [one for name in sizes for one in document(name, rng.choices(pool, k=sizes[name]))]
    right = {
        one.segment_id: [other.segment_id for other in segments if other.document > one.document]
        for one in segments
        if one.document != "c"
    }
    hints = {(left, rng.choice(right[left])): rng.random() for left in right if rng.random() < seed % 2 / 2}
    aligner, answers = DocumentAligner(segments, hints=hints), {}
    for left in rng.choices(list(right), k=40):
        suggestion = aligner.suggest(left)
        shortlist = suggestion.shortlist
        assert len(set(shortlist)) == len(shortlist) >= min(5, len(right[left]))
        assert set(suggestion.counterparts) <= set(shortlist) <= set(right[left])
        answers[left] = rng.sample(right[left], min(rng.choice([0, 1, 1, 2, 7]), len(right[left])))
        aligner.observe(left, answers[left])
        assert set(aligner.suggest(left).counterparts) == set(answers[left])
    replayed = aligner.fresh()
    replayed.observe_many(answers)
    assert replayed.suggest_many(right) == aligner.suggest_many(right)
    assert replayed.experience() == aligner.experience()


def test_fresh_aligners_share_no_answers_even_across_threads():
    segments, answers = retelling(0, group="x")
    more, later = retelling(1, count=15, group="y")
    people = [answers | later, {left: [] for left in later}, later, {left: ["yb0"] for left in later}]
    expected = [corrections(DocumentAligner(segments + more), own) for own in people]
    shared = DocumentAligner(segments + more)
    shared.observe("xa0", ["xb9"])
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda own: corrections(shared.fresh(), own), people)) == expected


def test_experience_carries_a_habit_to_other_documents_and_holds_no_answers():
    segments, answers = retelling(0)
    first = DocumentAligner(segments)
    first.observe_many({left: [] for left in answers})
    stored = json.dumps(first.experience())
    assert len(stored) < 4000
    assert not any(f'"{segment.segment_id}"' in stored for segment in segments)

    segments, answers = retelling(1)
    second, nothing = DocumentAligner(segments), {left: [] for left in answers}
    assert len(corrections(second.fresh(json.loads(stored)), nothing)) < len(corrections(second, nothing))


def test_experience_with_other_features_still_loads():
    aligner = DocumentAligner(strangers(5))
    stored = aligner.experience() | {"link": {"since removed": 2.0}}
    assert aligner.fresh(stored).experience() == aligner.experience()


@pytest.mark.parametrize(
    "damage", [{"link": None}, {"link": {"bias": float("nan")}}, {"hint_trust": 7}, {"passages": "x"}]
)
def test_damaged_experience_is_refused(damage):
    aligner = DocumentAligner(strangers(5))
    with pytest.raises(InputError, match="experience is damaged"):
        aligner.fresh(aligner.experience() | damage)


def test_good_hints_are_followed():
    answers = {f"a{row}": [f"b{place}"] for row, place in enumerate(random.Random(0).sample(range(60), 60))}
    hints = {(left, right): 0.8 for left, (right,) in answers.items()}
    assert not corrections(DocumentAligner(strangers(), hints=hints).fresh(), answers)


def test_poor_hints_are_followed_only_at_first():
    segments, answers = retelling(0)
    aligner = DocumentAligner(segments, hints={(left, "b20"): 1 for left in answers})
    assert aligner.suggest("a0").counterparts == ["b20"]
    assert len(corrections(aligner, answers)) <= 7
    assert aligner.fresh(aligner.experience()).suggest("a0").counterparts == answers["a0"]


@pytest.mark.parametrize(
    ("hints", "message"),
    [
        ({("a0", "b0"): 1.5}, "from 0 to 1"),
        ({("a0", "b0"): float("nan")}, "from 0 to 1"),
        ({("a0", "zz"): 1}, "'zz', which is not in the corpus"),
        ({("b0", "a0"): 1}, "not on the left"),
        ({"a0": 1}, "pair of ids"),
    ],
)
def test_bad_hints_are_refused(hints, message):
    with pytest.raises(InputError, match=message):
        DocumentAligner(strangers(5), hints=hints)


@pytest.mark.parametrize(
    ("left", "counterparts", "message"),
    [
        ("zz", [], "'zz', which is not in the corpus"),
        ("xa1", ["zz"], "'zz', which is not in the corpus"),
        ("xb1", [], "'xb1' is not on the left side"),
        ("xa1", ["yb1"], "'yb1' is not on the right side of 'xa1'"),
        ("xa1", ["xa2"], "'xa2' is not on the right side of 'xa1'"),
        ("xa1", "xb1", "Give a list"),
        ("xa1", None, "Give a list"),
        ("xa1", [["xb1"]], "as a string"),
    ],
)
def test_a_bad_answer_is_refused_and_changes_nothing(left, counterparts, message):
    aligner = DocumentAligner(retelling(0, 8, "x")[0] + retelling(1, 8, "y")[0], left="old")
    with pytest.raises(InputError, match=message):
        aligner.observe_many({"xa0": [], left: counterparts})
    assert aligner.experience()["passages"] == 0


def test_bad_segments_are_refused():
    with pytest.raises(InputError, match="more than once"):
        DocumentAligner(strangers(3) * 2)
    with pytest.raises(InputError, match="left modality 'speech'"):
        DocumentAligner(retelling(0, 5)[0], left="speech")
    with pytest.raises(InputError, match="not in the corpus"):
        DocumentAligner([]).suggest("a0")


def test_a_left_document_with_nothing_to_face_has_no_counterparts():
    aligner = DocumentAligner(retelling(0, 5)[0] + document("z", ["alone"], "other", "old"), left="old")
    aligner.observe("z0", [])
    suggestion = aligner.suggest("z0")
    assert (suggestion.counterparts, suggestion.shortlist) == ([], [])


@pytest.mark.slow
@pytest.mark.parametrize(("count", "parts"), [(900, 1), (300, 4)])
def test_long_documents_are_aligned_across_tiles_that_keep_only_some_columns(count, parts):
    rng = random.Random(0)
    texts = [sentence(rng) for _ in range(count * parts)]
    joined = [" ".join(texts[row * parts : (row + 1) * parts]) for row in range(count)]
    aligner = DocumentAligner(document("a", joined) + document("b", texts))
    answers = {f"a{row}": [f"b{row * parts + part}" for part in range(parts)] for row in range(150, 230)}
    assert len(corrections(aligner, answers)) <= 2
    aligner.observe("a0", [f"b{len(texts) - 1}"])
    assert aligner.suggest("a1").shortlist[0] in [f"b{parts + part}" for part in range(parts)]
