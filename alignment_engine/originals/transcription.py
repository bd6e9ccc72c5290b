"""Turn a recording into timed cues with faster-whisper, a few minutes at a time, so that memory is flat."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from alignment_engine import extras
from alignment_engine.errors import InputError

DEFAULT_MODEL = "small"
WINDOW_SECONDS = 120

_RATE = 16_000  # samples a second, as Whisper takes them


class Step(NamedTuple):
    cues: list[dict[str, Any]]  # start, end and text, as in Whisper's JSON
    until: float  # all before this second has been heard, so a later call may start here


def check_installed() -> None:
    """Refuse, with the install command, when the extra is missing."""
    extras.require("speech", "Transcription")


def transcribe(path: Path, model: str, language: str, start: float = 0) -> Iterator[Step]:
    """`model` is a size such as `small`, a model's name on the hub, or a folder in CTranslate2's format."""
    check_installed()
    whisper = _load(model)
    known = next((code for code in whisper.supported_languages if code == language.partition("-")[0]), None)
    size, first = WINDOW_SECONDS * _RATE, round(start * _RATE)
    waiting: list[np.ndarray] = []
    length = 0
    with path.open("rb") as stream:
        for samples in _samples(stream, first):
            waiting.append(samples)
            length += len(samples)
            if length < size:
                continue
            window = np.concatenate(waiting)
            cues, used = _cues(whisper, window, known, first), length
            # The window may end in a word. Its last cue is heard again, whole, with the next.
            if cues and (again := round(cues[-1]["start"] * _RATE) - first) > size / 2:
                cues, used = cues[:-1], min(again, length)
            waiting, length, first = [window[used:]], length - used, first + used
            yield Step(cues, first / _RATE)
    if length:
        yield Step(_cues(whisper, np.concatenate(waiting), known, first), (first + length) / _RATE)


def _load(model: str) -> Any:
    from faster_whisper import WhisperModel

    try:
        return WhisperModel(model, device="cpu", compute_type="int8")
    except Exception as error:  # the hub's client and CTranslate2 each raise their own
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"The speech model {model} cannot be loaded: {cause} Name a size that can be downloaded, such "
            "as tiny, or a folder with a model in CTranslate2's format."
        ) from None


def _cues(whisper: Any, window: np.ndarray, language: str | None, first: int) -> list[dict[str, Any]]:
    # Without the voice detector, Whisper invents words for silence. Word times make a cue's ends exact.
    segments, _ = whisper.transcribe(window, language=language, vad_filter=True, word_timestamps=True)
    offset = first / _RATE
    return [
        {"start": round(offset + float(s.start), 2), "end": round(offset + float(s.end), 2), "text": s.text}
        for s in segments
    ]


def _samples(stream: IO[bytes], skipped: int) -> Iterator[np.ndarray]:
    """The sound in one channel, less its first samples. Seeking would be quicker, but is not exact."""
    import av

    try:
        with av.open(stream, "r") as container:
            if not container.streams.audio:
                raise InputError("It has no sound.")
            resampler = av.AudioResampler("flt", "mono", _RATE)
            for frame in container.decode(audio=0):
                for piece in resampler.resample(frame):
                    samples = piece.to_ndarray()[0]
                    if len(samples) > skipped:
                        yield samples[skipped:]
                    skipped = max(skipped - len(samples), 0)
    except av.FFmpegError as error:
        raise InputError(f"Its sound is damaged ({error.strerror}). Export it again.") from None
