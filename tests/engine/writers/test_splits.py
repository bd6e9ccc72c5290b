from collections import defaultdict

from hypothesis import given, settings
from hypothesis import strategies as st

from alignment_engine.writers.splits import Splits


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["", "", *"abcde"]), st.integers(0, 7), st.integers(0, 7))))
def test_splits_share_no_group_or_document(pairs):
    gold = [{"group": g, "document_a": f"{g}{a}", "document_b": f"{g}{b}"} for g, a, b in pairs]
    splits, backwards, homes = Splits(gold), Splits(gold[::-1]), defaultdict(set)
    for row in gold:
        assert splits.of(row) == backwards.of(row)
        for name in filter(None, row.values()):
            homes[name].add(splits.of(row))
    assert all(len(names) == 1 for names in homes.values())
    assert all(splits.sizes.values())
    assert sum(splits.sizes.values()) == len(gold)


def test_many_small_parts_are_split_eighty_ten_ten():
    gold = [{"group": "", "document_a": f"a{n}", "document_b": f"b{n}"} for n in range(100)]
    assert Splits(gold).sizes == {"train": 80, "validation": 10, "test": 10}
