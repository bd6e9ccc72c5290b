import gzip

import pytest

from alignment_engine import InputError, read_segments
from alignment_engine.readers import limits
from alignment_engine.readers.files import ReadOptions, read_source
from alignment_engine.readers.sources import Source, unpack, walk
from tests.engine.readers.file_bytes import zipped

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
FILES = {
    "flood/part 10.txt": b"Ten.",
    "flood/part 2.txt": b"Two.",
    "flood/photo.jpg": b"\xff\xd8\xff",
    "flood/.DS_Store": b"\0\0",
    "flood/~$draft.docx": b"\0\0",
    "__MACOSX/flood/._part 2.txt": b"\0\0",
    "fire/part 2.txt.gz": gzip.compress(b"Fire."),
}


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


@pytest.mark.parametrize("given", ["folder", "all.zip"])
def test_a_folder_and_its_zip_give_the_same_segments_without_system_files(tmp_path, given):
    write(tmp_path / "folder", FILES)
    write(tmp_path, {"all.zip": zipped(FILES)})
    segments = read_segments(tmp_path / given, group_by_folder=True)
    assert [(s.segment_id, s.group, s.text) for s in segments] == [
        ("fire/part 2.txt:1", "fire", "Fire."),
        ("flood/part 2.txt:1", "flood", "Two."),
        ("flood/part 10.txt:1", "flood", "Ten."),
    ]


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    write(tmp_path, {"a/talk.txt": b"One.", "b/talk.txt": b"Two."})
    sources = walk([tmp_path / "a/talk.txt", tmp_path / "b/talk.txt"])
    assert [source.name for source in sources] == ["a/talk.txt", "b/talk.txt"]


def test_a_document_may_continue_in_a_second_table(tmp_path):
    write(tmp_path, {"a.csv": b"document,text\nPost,One.\n", "b.csv": b"document,text\nPost,Two.\n"})
    assert [segment.segment_id for segment in read_segments(tmp_path)] == ["Post:1", "Post:2"]


def test_one_id_for_two_texts_is_refused_across_files(tmp_path):
    write(tmp_path, {"a.csv": b"segment_id,text\n1,One.\n", "b.csv": b"segment_id,text\n1,Two.\n"})
    with pytest.raises(InputError, match=r"b\.csv.*prefix"):
        read_segments(tmp_path)


def test_a_bad_file_does_not_stop_the_walk(tmp_path):
    write(tmp_path, {"a.zip": zipped(FILES)[:-30], "b.txt": b"Two."})
    broken, good = walk([tmp_path])
    assert "a.zip is damaged" in broken.error
    assert good.data == b"Two."


def test_archives_nested_too_deep_are_refused():
    data = b"One."
    for _ in range(limits.MAX_ARCHIVE_DEPTH + 1):
        data = zipped({"inner": data})
    assert "nested more than" in next(unpack(Source("a.zip", data))).error


@pytest.mark.parametrize(
    ("limit", "name", "data"),
    [
        ("MAX_FILE_BYTES", "a.txt", b"a " * 1000),
        ("MAX_FILE_BYTES", "a.txt.gz", gzip.compress(b"a " * 1000)),
        ("MAX_FILE_BYTES", "a.zip", zipped({"a.txt": b"a " * 1000})),
        ("MAX_UNPACKED_BYTES", "a.zip", zipped({"a.txt": b"a " * 300, "b.txt": b"b " * 300})),
        (
            "MAX_OFFICE_XML_BYTES",
            "a.docx",
            zipped({"[Content_Types].xml": b"", "word/document.xml": b"a " * 1000}),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_size_limit_is_enforced(tmp_path, monkeypatch, limit, name, data):
    monkeypatch.setattr(limits, limit, 1000)
    write(tmp_path, {name: data})
    with pytest.raises(InputError, match="the limit of"):
        read_segments(tmp_path / name)


def test_an_encrypted_zip_says_so():
    data = bytearray(zipped({"a.txt": b"One."}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert "is encrypted" in next(unpack(Source("a.zip", bytes(data)))).error


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.doc", OLD_OFFICE, "old .doc format"),
        ("a.docx", OLD_OFFICE + "WordDocument\0".encode("utf-16-le"), "old .doc format"),
        ("a.ppt", OLD_OFFICE, "old .ppt format"),
        ("a.xlsx", OLD_OFFICE + "EncryptedPackage\0".encode("utf-16-le"), "is encrypted"),
        ("a.odt", zipped({"META-INF/manifest.xml": b"<manifest:encryption-data/>"}), "is encrypted"),
        ("a.doc", rb"{\rtf1 One.}", "RTF"),
        ("a.txt", b"\x89PNG\r\n", "is a picture"),
        ("a.dat", bytes(range(256)) * 4, "is not text"),
        ("a.txt", b"", "is empty"),
        ("a.txt", b" \n\n", "holds no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_unreadable_file_gets_its_own_message(name, data, message):
    with pytest.raises(InputError, match=f"{name} .*{message}"):
        read_source(Source(name, data), ReadOptions())


@pytest.mark.parametrize(
    "text",
    [
        "Ann\tHello\nBob\tHi\nAnn\tWell?\n",
        "[Music] Hello, all.\nText, and more.\n",
        "Text\nRain fell, then snow.\n",
    ],
)
def test_prose_is_not_taken_for_a_table(text):
    assert read_source(Source("a.txt", text.encode()), ReadOptions()).columns == []
