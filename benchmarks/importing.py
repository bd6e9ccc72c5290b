"""Time and peak memory of `goldalign import`, at one size and at ten times that size.

The texts are sentences drawn from DATA/alignments/news-events.
Each import runs in a process and a database of its own.
"""

import argparse
import csv
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Callable
from html import escape
from pathlib import Path

import docx

from alignment_engine import read_segments

MANAGE = Path(__file__).parent.parent / "manage.py"


def write_csv(folder: Path, texts: list[str]) -> Path:
    with (folder / "segments.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ((f"s{n}", f"d{n // 50}", f"g{n // 1000}", text) for n, text in enumerate(texts))
        csv.writer(file).writerows([("segment_id", "document", "group", "text"), *rows])
    return folder / "segments.csv"


def write_jsonl(folder: Path, texts: list[str]) -> Path:
    """The costliest table: with no ids or documents, each row makes a document too."""
    (folder / "texts.jsonl").write_text(
        "\n".join(json.dumps({"text": text}) for text in texts), encoding="utf-8"
    )
    return folder / "texts.jsonl"


def write_one_text(folder: Path, texts: list[str]) -> Path:
    (folder / "book.txt").write_text("\n\n".join(texts), encoding="utf-8")
    return folder / "book.txt"


def write_articles(folder: Path, texts: list[str]) -> Path:
    (folder / "articles").mkdir()
    for start in range(0, len(texts), 50):
        (folder / "articles" / f"{start}.txt").write_text(
            "\n\n".join(texts[start : start + 50]), encoding="utf-8"
        )
    return folder / "articles"


def write_markdown(folder: Path, texts: list[str]) -> Path:
    return write_one_text(folder, texts).rename(folder / "book.md")


def write_html(folder: Path, texts: list[str]) -> Path:
    body = "".join(f"<p>{escape(text)}</p>\n" for text in texts)
    (folder / "page.html").write_text(f"<html><body>{body}</body></html>", encoding="utf-8")
    return folder / "page.html"


def write_sgml(folder: Path, texts: list[str]) -> Path:
    with (folder / "news.sgml").open("w", encoding="utf-8") as file:
        for start in range(0, len(texts), 50):
            body = "".join(f"<P>{escape(text)}\n" for text in texts[start : start + 50])
            file.write(f"<DOC>\n<DOCNO>N{start}</DOCNO>\n<TEXT>\n{body}</TEXT>\n</DOC>\n")
    return folder / "news.sgml"


def write_captions(folder: Path, texts: list[str]) -> Path:
    with (folder / "talk.vtt").open("w", encoding="utf-8") as file:
        file.write("WEBVTT\n")
        for n, text in enumerate(texts):
            time = f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}"
            file.write(f"\n{time}.000 --> {time}.900\n<v Speaker {n % 2}>{escape(text)}\n")
    return folder / "talk.vtt"


def write_docx(folder: Path, texts: list[str]) -> Path:
    book = docx.Document()
    last = book.add_paragraph()  # appending searches the whole body each time
    for text in texts:
        last.insert_paragraph_before(text)
    book.save(str(folder / "book.docx"))
    return folder / "book.docx"


def write_pdf(folder: Path, texts: list[str]) -> Path:
    """Ten paragraphs to a page, as the plainest PDF that a reader accepts."""
    starts = range(0, len(texts), 10)
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(starts)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(starts)}>>"]
    objects.append("<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>")
    for start in starts:
        lines = (line for text in texts[start : start + 10] for line in [*textwrap.wrap(text, 100), ""])
        shown = "".join(f"<{line.encode('ascii', 'ignore').hex()}> Tj T* " for line in lines)
        stream = f"BT /F 10 Tf 12 TL 50 780 Td {shown}ET"
        page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<<{page}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    (folder / "book.pdf").write_text(f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n")
    return folder / "book.pdf"


INPUTS: dict[str, Callable[[Path, list[str]], Path]] = {
    "CSV with ids": write_csv,
    "JSON Lines, text only": write_jsonl,
    "One plain text": write_one_text,
    "Files of 50 paragraphs": write_articles,
    "Markdown": write_markdown,
    "HTML": write_html,
    "SGML": write_sgml,
    "WebVTT": write_captions,
    "DOCX": write_docx,
    "PDF": write_pdf,
}


def run(home: Path, *arguments: str) -> tuple[float, float, str]:
    """CPU seconds, peak megabytes and the output of one command."""
    environment = {k: v for k, v in os.environ.items() if k not in ("DATABASE_URL", "REDIS_URL")}
    environment["GOLDALIGN_HOME"] = str(home)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        process = subprocess.Popen([sys.executable, MANAGE, *arguments], env=environment, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"goldalign {' '.join(arguments)} failed.")
        output.seek(0)
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read()


def measure(
    write: Callable[[Path, list[str]], Path], texts: list[str], repeats: int
) -> tuple[float, float, int]:
    """The least CPU seconds of several imports, their peak megabytes, and the segments stored."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "line").write_text("One line.")
        run(folder / "empty", "import", "first", str(folder / "line"))  # creates the database
        path, results = write(folder, texts), []
        for _ in range(repeats):
            shutil.copytree(folder / "empty", folder / "home")
            results.append(run(folder / "home", "import", "big", str(path), "--json"))
            shutil.rmtree(folder / "home")
    stored = sum(report["added"]["segments"] for report in json.loads(results[0][2])["files"])
    return min(result[0] for result in results), max(result[1] for result in results), stored


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--segments", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--only", nargs="+", choices=INPUTS, default=list(INPUTS))
    arguments = parser.parse_args()
    sentences = [s.text for s in read_segments(arguments.data / "alignments/news-events/segments.csv")]
    texts = random.Random(0).choices(sentences, k=arguments.segments)
    print(f"{'Input':26}{'Segments':>10}{'A tenth, s':>12}{'All, s':>8}{'Ratio':>7}{'Peak MB':>9}")
    for name in arguments.only:
        write = INPUTS[name]
        # Start-up is taken off both times, or it would flatter the ratio.
        start_up, _, _ = measure(write, texts[:1], arguments.repeats)
        small, _, _ = measure(write, texts[: len(texts) // 10], arguments.repeats)
        large, peak, stored = measure(write, texts, arguments.repeats)
        small, large = small - start_up, large - start_up
        print(f"{name:26}{stored:10,}{small:12.2f}{large:8.2f}{large / small:7.1f}{peak:9.0f}", flush=True)


if __name__ == "__main__":
    main()
