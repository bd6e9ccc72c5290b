import pytest

from alignment_engine.errors import InputError
from alignment_engine.readers.speech import textgrid

EXCHANGE = [("Ana", 1, 3, "When do you sail?"), ("Ben", 3, 4.5, "At noon.")]


def turns(segments):
    return [(*map(s.place.get, ("speaker", "start_time", "end_time")), s.text) for s in segments]


def captions(*bodies):
    return "WEBVTT\n\n" + "".join(
        f"00:{n:02}.000 --> 00:{n + 1:02}.000\n{b}\n\n" for n, b in enumerate(bodies)
    )


@pytest.mark.parametrize("name", ["whisper", "transcriber", "elan", "textgrid"])
def test_turns_keep_speakers_and_times(read, name):
    assert turns(read(name)) == EXCHANGE


def test_spoken_tei(read):
    points = "".join(f'<when xml:id="t{ms}" interval="{ms}" since="#t0"/>' for ms in (1000, 3000, 4500))
    text = f"""<TEI><teiHeader><person xml:id="a"><persName>Ana</persName></person></teiHeader>
    <text><timeline unit="ms"><when xml:id="t0"/>{points}</timeline><body>
    <u who="#a" start="#t1000" end="#t3000">When do<pause/>you <vocal><desc>cough</desc></vocal>sail?</u>
    <annotationBlock who="Ben" start="#t3000" end="#t4500"><u>At noon.</u>
    <spanGrp>ADV</spanGrp></annotationBlock>
    </body></text></TEI>"""
    assert turns(read("tei", text)) == EXCHANGE


def test_sgml_turns(read):
    assert turns(read("sgml"))[-1] == ("Ben", 3, 4, "Hello.")


def test_voices_split_a_caption_and_join_across_captions(read):
    assert turns(read("webvtt")) == [
        ("Ana Lima", 1, 3.5, "When do you sail? Is it soon?"),
        ("Ben", 2, 5, "Wind & tide decide."),
    ]


def test_a_sentence_has_the_times_of_its_own_captions(read):
    assert turns(read("webvtt", method="sentence"))[1] == ("Ana Lima", 2, 3.5, "Is it soon?")


def test_srt_fragments_become_utterances(read):
    assert turns(read("srt")) == [
        (None, 1, 4, "The ferry left in the year 1990 for good."),
        *((None, 5, 6, "Why"), (None, 5, 6, "Storms.")),
    ]


def test_zoom_names_its_speakers_in_the_text(read):
    text = captions("Ana Lima (she/her): When do", "Ana Lima (she/her): you sail?", "ben's iPad: Plan: noon.")
    assert turns(read("webvtt", text)) == [
        ("Ana Lima (she/her)", 0, 2, "When do you sail?"),
        ("ben's iPad", 2, 3, "Plan: noon."),
    ]


def test_a_speaker_is_the_same_in_any_letter_case(read):
    assert turns(read("webvtt", captions("<v Zoë>Go", "<v ZOE\u0308>now"))) == [("Zoë", 0, 2, "Go now")]


def test_one_colon_does_not_make_a_speaker(texts):
    lines = ["Remember: tides turn.", "Go early.", "Take boots."]
    assert texts("webvtt", captions(*lines)) == lines


def test_rolling_captions_say_each_line_once(texts):
    text = captions(
        " \nthe<00:00.500><c> sea</c>", "the sea\n ", "the sea\nrises", "rises\n ", "rises\ntwice"
    )
    assert texts("webvtt", text) == ["the sea rises twice"]


def test_words_really_said_twice_are_kept(texts):
    assert texts("webvtt", captions("No.", "No.", "Go.")) == ["No.", "No.", "Go."]


def test_a_long_silence_ends_an_utterance(texts):
    assert texts("srt", "00:00:01,0 --> 00:00:02,0\nthe sea\n\n00:01:00,0 --> 00:01:02,0\nrain") == [
        "the sea",
        "rain",
    ]


def test_blank_lines_between_all_lines_change_nothing(texts, samples):
    assert texts("srt", samples["srt"].replace("\n", "\n\n")) == texts("srt")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("srt", "[00:01.0 --> 00:02.0]  The sea\n[00:02.0 --> 00:03.0]  rises.\n[00:03.0 --> 00:04.0] Go."),
        ("text", "0:01\nThe sea\n0:02\nrises.\n0:03\nGo."),
        ("text", "[00:01] The sea\n[00:02] rises.\n[00:03] Go."),
    ],
)
def test_times_copied_from_a_screen_are_kept_out_of_the_text(read, name, text):
    assert [(s.place["start_time"], s.text) for s in read(name, text)] == [(1, "The sea rises."), (3, "Go.")]


def test_broken_times_name_their_line(read, samples):
    with pytest.raises(InputError, match="Line 6"):
        read("srt", samples["srt"].replace("--> 00:00:03,000", "--> soon"))


@pytest.mark.parametrize(
    "text",
    [
        '{"transcription": [{"timestamps": {"from": "00:00:01,000", "to": "00:00:02,500"}, "text": " Hi."}]}',
        '{"text": "Hi.", "chunks": [{"timestamp": [1, 2.5], "text": " Hi."}]}',
    ],
)
def test_the_json_of_other_whisper_programs(read, text):
    assert turns(read("whisper", text)) == [(None, 1, 2.5, "Hi.")]


def test_typed_transcripts_are_found_in_plain_text(read, samples):
    assert turns(read("text", samples["transcript"])) == [
        (None, None, None, "Harbour interview"),
        ("Ana Lima", 5, None, "When do you sail?"),
        ("BEN", None, None, "At high water. The bar is too shallow before then. Note: never at night."),
        ("Ana Lima", 21, None, "I see."),
    ]


def test_a_name_and_time_may_stand_above_the_words(read):
    text = "Ana Lima  0:03\nWhen?\n\nBen  0:05\nAt noon.\n\nAna Lima  0:09\nGood."
    assert turns(read("text", text))[1] == ("Ben", 5, None, "At noon.")


@pytest.mark.parametrize("initials", ["MOT", "GE", "MB"])
def test_initials_are_not_taken_for_a_kind_of_tier(read, samples, initials):
    assert read("elan", samples["elan"].replace("Ben", initials))[1].place["speaker"] == initials


def test_tiers_that_are_left_out_are_named(samples):
    assert "'Ana - phones'" in textgrid.read(samples["textgrid"])[0].warnings[0]


def test_a_cut_off_textgrid_is_refused(read, samples):
    with pytest.raises(InputError, match="ends before"):
        read("textgrid", samples["textgrid"][:-20])
