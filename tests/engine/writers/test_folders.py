import pytest

from alignment_engine.errors import InputError
from alignment_engine.writers.folders import save_file, save_folder


def failing():
    yield b"half"
    raise OSError("No space left on device")


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    save_file(tmp_path / "gold.csv", [b"whole"])
    with pytest.raises(OSError, match="No space"):
        save_file(tmp_path / "gold.csv", failing())
    with pytest.raises(OSError, match="No space"):
        save_folder(tmp_path / "folder", [("a", [b"a"]), ("b/c", failing())])
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"gold.csv": b"whole"}


def test_a_folder_is_written_only_where_it_mixes_with_nothing(tmp_path):
    (tmp_path / "empty").mkdir()
    save_folder(tmp_path / "empty", [("b/c", [b"c"])])
    with pytest.raises(InputError, match="not an empty folder"):
        save_folder(tmp_path / "empty", [("b/c", [b"other"])])
    assert (tmp_path / "empty/b/c").read_bytes() == b"c"
