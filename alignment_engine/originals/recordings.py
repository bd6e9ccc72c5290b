"""What a recording holds, by its content, and whether a browser can play it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import IO

from alignment_engine.errors import InputError
from alignment_engine.readers import limits

# By MediaInfo's name for a container: the second half of its media type, and the sound that browsers play.
_CONTAINERS = {
    "Wave": ("wav", {"PCM"}),
    "MPEG Audio": ("mpeg", {"MPEG Audio"}),
    "FLAC": ("flac", {"FLAC"}),
    "ADTS": ("aac", {"AAC"}),
    "Ogg": ("ogg", {"Vorbis", "Opus", "FLAC"}),
    "MPEG-4": ("mp4", {"AAC", "MPEG Audio", "Opus", "FLAC"}),
    "WebM": ("webm", {"Vorbis", "Opus"}),
    "Matroska": ("x-matroska", {"Vorbis", "Opus", "AAC", "MPEG Audio", "FLAC", "PCM"}),
}
_PICTURES = {"AVC", "VP8", "VP9", "AV1", "HEVC"}
_ADVICE = "Convert it to MP3, or to MP4 with H.264 and AAC."


@dataclass(frozen=True, slots=True)
class Recording:
    kind: str  # "audio" or "video"
    content_type: str
    seconds: float | None  # a browser's own recordings do not state it
    warnings: Sequence[str] = ()


def probe(stream: IO[bytes], name: str) -> Recording:
    """Read a recording's headers. `InputError` says why it cannot be played."""
    from pymediainfo import MediaInfo  # it loads a large library

    size = stream.seek(0, os.SEEK_END)
    if not size:
        raise InputError(f"{name} is empty. Check that it was saved or copied completely.")
    if size > limits.MAX_RECORDING_BYTES:
        raise InputError(too_large(name))
    stream.seek(0)
    # It would take the mode of a ZIP's member, "r", for text.
    found = MediaInfo.parse(SimpleNamespace(read=stream.read, seek=stream.seek, tell=stream.tell))
    general = found.general_tracks[0]
    sound, picture = (next(iter(tracks), None) for tracks in (found.audio_tracks, found.video_tracks))
    container = "MPEG-4" if general.format == "QuickTime" else general.format
    if not (sound or picture):
        cause = "cut short or damaged" if container in _CONTAINERS else "not sound or video in a known format"
        raise InputError(f"{name} cannot be played: it is {cause}. Copy or export it again.")
    if container not in _CONTAINERS:
        raise InputError(f"{name} is in the format {container}, which browsers do not play. {_ADVICE}")
    subtype, playable = _CONTAINERS[container]
    is_video = picture is not None and picture.format in _PICTURES
    if sound and sound.format not in playable:
        raise InputError(f"The sound of {name} is {sound.format}, which browsers do not play. {_ADVICE}")
    warnings = []
    if picture and not is_video:
        fault = f"The picture of {name} is {picture.format}, which browsers do not show"
        if not sound:
            raise InputError(f"{fault}. {_ADVICE}")
        warnings.append(f"{fault}, so only its sound is played. {_ADVICE}")
    elif picture and picture.format == "HEVC":
        warnings.append(f"The picture of {name} is HEVC, which only some browsers show. {_ADVICE}")
    if not sound:
        warnings.append(f"{name} has no sound.")
    if general.istruncated:
        warnings.append(f"{name} is cut short, so its end cannot be played. Copy or export it again.")
    kind = "video" if is_video else "audio"
    seconds = float(general.duration) / 1000 if general.duration else None
    return Recording(kind, f"{kind}/{subtype}", seconds, warnings)


def too_large(name: str) -> str:
    limit = limits.megabytes(limits.MAX_RECORDING_BYTES)
    return f"{name} is larger than the limit of {limit} for a recording. Convert it to a smaller file."


def clock(seconds: float) -> str:
    """A length as 1:05 or 1:02:03."""
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
