"""Make the demo's recording, its captions and the PDF of its slides.

It needs Chromium, the extras `speech` and `test`, and `piper-tts`, whose voice it downloads.
"""

import shutil
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from markdown_it import MarkdownIt
from piper import PiperVoice
from playwright.sync_api import sync_playwright

DEMO = Path(__file__).resolve().parent.parent / "fixtures" / "demo"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
PAUSE_SECONDS = 0.6
SPEECH = """\
Good morning, and thank you for coming to a talk about bees.
When a colony swarms, the queen flies off with half of the workers, and your honey goes with them.
You can open the hive every week, but that is slow, and you will still miss one swarm in three.
So we put a cheap microphone under the lid of each hive.
We listened for two summers, and our cameras saw thirty six swarms.
Look at this curve. In the days before a swarm, the hum climbs higher and higher.
If it stays high for two nights in a row, we send an alarm.
That caught thirty one of the swarms, usually three days ahead.
Hot weather fooled us a few times, so next year we will add a thermometer.
Thank you, and do try the honey on your way out."""
STYLE = """
@page { size: 960px 540px; margin: 0 }
body { margin: 0; font: 28px/1.4 "Noto Sans", sans-serif; color: #22201c }
section { position: relative; box-sizing: border-box; height: 540px; padding: 30px 60px; break-after: page;
  border-left: 22px solid #c48a1a; background: #fffaf0 }
h1 { margin-top: 150px; font-size: 60px } h1, h2 { color: #8a5a00 } li { margin-block: 14px }
section:has(svg) ul { width: 470px; font-size: 24px } svg { position: absolute; top: 150px; right: 30px }
"""
CURVE = """<svg width="320" height="280" fill="none" stroke="#22201c" stroke-width="2">
<path d="M60 10V240H310"/><path d="M60 200C150 205 190 195 220 130S270 45 300 40"
stroke="#c48a1a" stroke-width="7"/>
<g stroke="none" fill="#22201c" font-size="16"><text y="205">250 Hz</text><text y="45">400 Hz</text>
<text x="110" y="268">nights before a swarm</text></g></svg>"""


def make_slides() -> None:
    slides = (DEMO / "talk" / "slides.md").read_text().split("---")[2:]
    sections = (MarkdownIt().render(slide) + (CURVE if " Hz" in slide else "") for slide in slides)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(f"<style>{STYLE}</style>" + "".join(f"<section>{one}</section>" for one in sections))
        page.pdf(path=DEMO / "lecture" / "slides.pdf", prefer_css_page_size=True, print_background=True)


def make_recording() -> None:
    model, _ = (hf_hub_download("rhasspy/piper-voices", VOICE + ending) for ending in ("", ".json"))
    voice = PiperVoice.load(model)
    rate = voice.config.sample_rate
    pause = np.zeros(int(PAUSE_SECONDS * rate), np.int16)
    sound, captions = pause, ["WEBVTT"]
    for line in SPEECH.splitlines():
        start = len(sound) / rate
        sound = np.concatenate([sound, *(chunk.audio_int16_array for chunk in voice.synthesize(line))])
        times = (f"{seconds // 60:02.0f}:{seconds % 60:06.3f}" for seconds in (start, len(sound) / rate))
        captions.append(f"{' --> '.join(times)}\n{line}")
        sound = np.concatenate([sound, pause])
    (DEMO / "lecture" / "lecture.vtt").write_text("\n\n".join(captions) + "\n")
    with av.open(DEMO / "lecture" / "lecture.mp3", "w") as file:
        stream = file.add_stream("libmp3lame", rate=rate, layout="mono", bit_rate=32_000)
        frame = av.AudioFrame.from_ndarray(sound[None], "s16", "mono")
        frame.sample_rate = rate
        file.mux([*stream.encode(frame), *stream.encode()])


if __name__ == "__main__":
    make_slides()
    make_recording()
