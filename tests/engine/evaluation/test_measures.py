import pytest

from alignment_engine.evaluation.measures import recall_decrease_rate


@pytest.mark.parametrize(
    ("recalls", "printed"),
    [
        ([1, 1, 0.99, 0.98, 0.91, 0.82], 2.87),  # table A.1: SVSM, PCA, ICA
        ([0.93, 0.35, 0.16, 0.04, 0.01], 29.63),
        ([1, 0.96, 0.81, 0.51, 0.24], 16.20),
        ([0.99, 0.96, 0.88, 0.75, 0.56], 8.13),  # table 5.11: LSA, VSM
        ([1, 0.93, 0.76, 0.47, 0.21], 17.38),
        ([1, 0.96, 0.88, 0.74, 0.59], 8.67),  # table 5.12
        ([1, 1, 1, 1, 0.8, 0.4, 0.2, 0], 26.7),
        ([1, 0.92, 0.77, 0.51, 0.24], 16.33),
        ([1, 0.93, 0.76, 0.45, 0.18], 18.33),
    ],
)
def test_rdr_matches_the_thesis_columns(recalls, printed):
    assert recall_decrease_rate(recalls) == pytest.approx(printed, abs=0.3)


def test_relative_rdr_divides_each_drop_by_the_earlier_recall():
    assert recall_decrease_rate([1, 1, 0.5, 0.25, 0.125, 0], relative=True) == 50
    assert recall_decrease_rate([0, 0], relative=True) == 0
