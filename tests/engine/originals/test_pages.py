import io

import numpy as np
import pytest
from PIL import Image

from alignment_engine.errors import InputError
from alignment_engine.originals import pages
from tests.engine.readers.conftest import build_pdf

REGIONS = [(1, "Tides"), (2, "Causes"), (2, "The moon pulls"), (3, "Hidden"), (4, "[Picture]"), (5, "Thanks")]


def deck(*texts, size=(800, 600)):
    return build_pdf([[(100, 100 + 200 * n, 30, line) for n, line in enumerate(t)] for t in texts], size)


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_box_holds_the_ink_of_its_words_however_the_page_is_turned(turn):
    pdf = deck(["The moon pulls"]).replace(b"/Type/Pages", b"/Type/Pages/Rotate %d" % turn)
    [place] = pages.locate(pdf, [(1, "the moon, pulls")])
    ink = np.asarray(Image.open(io.BytesIO(pages.picture(pdf, 1))).convert("L")) < 128
    (top, left), (bottom, right) = (edge(np.argwhere(ink), axis=0) / ink.shape for edge in (np.min, np.max))
    assert max(ink.shape) == pages.PICTURE_PIXELS
    assert place["box"] == pytest.approx([left, top, right, bottom], abs=0.03)


def test_slides_are_found_past_hidden_ones_and_steps():
    pdf = deck(["Tides"], ["Causes"], ["Causes", "The moon pulls"], ["Thanks"])
    assert [place.get("page") for place in pages.locate(pdf, REGIONS)] == [1, 3, 3, None, None, 4]


def test_a_slide_with_no_words_takes_the_page_between_its_neighbours():
    places = pages.locate(deck(["Tides"], ["Causes", "The moon pulls"], ["Hidden"], [], ["Thanks"]), REGIONS)
    assert places[4] == {"page": 4, "box": [0, 0, 1, 1]}
    assert [place["page"] for place in pages.locate(deck(*[[]] * 5), REGIONS)] == [1, 2, 2, 3, 4, 5]


def test_the_paper_of_a_talk_is_not_its_slides():
    assert (
        pages.locate(deck(["Tides", "Causes"], ["The moon pulls", "Thanks"], size=(600, 800)), REGIONS)
        is None
    )
    assert pages.locate(deck(["Bees"], ["Honey"]), REGIONS) is None


def test_a_damaged_pdf_says_so():
    with pytest.raises(InputError, match="damaged"):
        pages.picture(b"%PDF-1.4 and no more", 1)
