import io

import pytest

from alignment_engine.errors import InputError
from alignment_engine.originals.recordings import probe
from alignment_engine.readers import limits
from tests.media import encoded, wav


@pytest.mark.parametrize(
    ("formats", "content_type"),
    [
        (("wav", "pcm_s16le"), "audio/wav"),
        (("wav", "pcm_f32le"), "audio/wav"),
        (("mp3", "libmp3lame"), "audio/mpeg"),
        (("flac", "flac"), "audio/flac"),
        (("ogg", "libopus"), "audio/ogg"),
        (("ipod", "aac"), "audio/mp4"),
        (("adts", "aac"), "audio/aac"),
        (("webm", "libopus"), "audio/webm"),
        (("mp4", "aac", "libx264"), "video/mp4"),
        (("mov", "aac", "libx264"), "video/mp4"),
        (("webm", "libopus", "libvpx"), "video/webm"),
        (("matroska", "aac", "libx264"), "video/x-matroska"),
    ],
)
def test_the_content_gives_the_type_whatever_the_name(formats, content_type):
    found = probe(io.BytesIO(encoded(*formats, seconds=2)), "talk.mp3")
    assert (found.kind, found.content_type, found.warnings) == (content_type[:5], content_type, [])
    assert found.seconds is None or found.seconds == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "is empty"),
        (lambda: b"<html><script>alert(1)</script></html>", "not sound or video"),
        (lambda: encoded("mp4", "aac", "libx264")[:900], "cut short or damaged"),
        (lambda: encoded("avi", "libmp3lame", "mpeg4"), "format AVI"),
        (lambda: encoded("aiff", "pcm_s16be"), "format AIFF"),
        (lambda: encoded("mp4", "ac3", "libx264"), "is AC-3"),
        (lambda: encoded("wav", "adpcm_ms"), "is ADPCM"),
        (lambda: encoded("mp4", None, "mpeg4"), "is MPEG-4 Visual"),
    ],
)
def test_what_cannot_be_played_is_told_why(make, cause):
    with pytest.raises(InputError, match=cause):
        probe(io.BytesIO(make()), "talk.mp4")


def test_what_plays_only_in_part_gets_a_warning():
    assert "cut short" in probe(io.BytesIO(wav()[:20_000]), "talk.wav").warnings[0]
    found = probe(io.BytesIO(encoded("mp4", "aac", "mpeg4")), "talk.mp4")
    assert found.kind == "audio" and "only its sound" in found.warnings[0]
    assert "no sound" in probe(io.BytesIO(encoded("webm", None, "libvpx")), "talk.webm").warnings[0]


def test_the_limit_is_stated(monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORDING_BYTES", 1000)
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        probe(io.BytesIO(wav()), "talk.wav")
