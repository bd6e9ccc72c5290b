"""Recordings, decks and a speech model for tests and benchmarks."""

import io
import json
import shutil
import wave
from pathlib import Path

import av
import numpy as np

DEMO = Path(__file__).parent.parent / "fixtures" / "demo"
LECTURE = DEMO / "lecture"
CAPTIONS = "WEBVTT\n\n00:01.000 --> 00:02.000\nThe storm came.\n\n00:02.500 --> 00:03.500\nThe wall fell.\n"


def wav(seconds=4, pitch=440):
    with wave.open(data := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        tone = np.sin(np.arange(int(8000 * seconds)) * 2 * np.pi * pitch / 8000)
        file.writeframes((tone * 8000).astype("<i2").tobytes())
    return data.getvalue()


def encoded(container, sound=None, picture=None, seconds=4):
    """A recording in these of FFmpeg's formats."""
    with av.open(data := io.BytesIO(), "w", format=container) as file:
        video = picture and file.add_stream(picture, rate=25, width=160, height=96)
        audio = sound and file.add_stream(sound, rate=48_000, layout="stereo")
        for number in range(25 * seconds if video else 0):
            file.mux(video.encode(av.VideoFrame.from_ndarray(np.full((96, 160, 3), 2 * number, np.uint8))))
        if audio:
            frame = av.AudioFrame.from_ndarray(np.zeros((1, 48_000 * seconds), np.int16), "s16", "mono")
            frame.sample_rate = 48_000
            file.mux(audio.encode(frame))
        for stream in file.streams:
            file.mux(stream.encode())
    return data.getvalue()


def pptx(*slides):
    """Each slide is a title and its bullets."""
    from pptx import Presentation

    deck = Presentation()
    for title, *bullets in slides:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, "\n".join(bullets)
    deck.save(data := io.BytesIO())
    return data.getvalue()


def whisper_tiny(folder):
    """Download openai/whisper-tiny, and save it in `folder` as faster-whisper loads it. It needs no torch."""
    from ctranslate2.specs import WhisperSpec
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    def fetch(name):
        return Path(hf_hub_download("openai/whisper-tiny", name))

    weights = {
        name.removeprefix("model."): array for name, array in load_file(fetch("model.safetensors")).items()
    }
    shape, decoding, tokenizer = (
        json.loads(fetch(f"{name}.json").read_bytes())
        for name in ("config", "generation_config", "tokenizer")
    )
    sides = ("encoder", "decoder")
    spec = WhisperSpec(*(shape[f"{side}_{what}"] for side in sides for what in ("layers", "attention_heads")))
    # Each of CTranslate2's layers, with the names of those that are stacked to make it.
    linear = [(spec.encoder.conv1, ["encoder.conv1"]), (spec.encoder.conv2, ["encoder.conv2"])]
    norms = []
    for side in sides:
        stack = getattr(spec, side)
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norms.append((stack.layer_norm, f"{side}.layer_norm"))
        for number, layer in enumerate(stack.layer):
            at = f"{side}.layers.{number}"
            linear += [(layer.ffn.linear_0, [f"{at}.fc1"]), (layer.ffn.linear_1, [f"{at}.fc2"])]
            norms.append((layer.ffn.layer_norm, f"{at}.final_layer_norm"))
            attentions = {"self_attn": (layer.self_attention, ["q k v", "out"])}
            if side == "decoder":
                attentions["encoder_attn"] = layer.attention, ["q", "k v", "out"]
            for name, (attention, groups) in attentions.items():
                norms.append((attention.layer_norm, f"{at}.{name}_layer_norm"))
                stacked = ([f"{at}.{name}.{part}_proj" for part in group.split()] for group in groups)
                linear += zip(attention.linear, stacked, strict=True)
    for target, names in linear:
        target.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        no_bias = np.zeros(shape["d_model"], np.float32)  # keys have none
        target.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])
    for target, name in norms:
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    tokens |= {added["id"]: added["content"] for added in tokenizer["added_tokens"]}
    times = (f"<|{step / 50:.2f}|>" for step in range(shape["vocab_size"] - len(tokens)))
    spec.register_vocabulary([*(tokens[number] for number in range(len(tokens))), *times])
    spec.config.lang_ids = sorted(decoding["lang_to_id"].values())
    spec.config.alignment_heads = decoding["alignment_heads"]
    spec.config.suppress_ids = decoding["suppress_tokens"]
    spec.config.suppress_ids_begin = decoding["begin_suppress_tokens"]
    spec.validate()
    spec.optimize("int8")
    folder.mkdir(parents=True)
    spec.save(str(folder))
    shutil.copy(fetch("tokenizer.json"), folder)
    return folder
