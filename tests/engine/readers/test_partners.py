import pytest

from alignment_engine import InputError, read_segments
from tests.engine.readers.file_bytes import zipped

FILES = {
    "original/flood.txt": b"Rain fell.",
    "original/v1.2.txt": b"Same.",
    "simple/flood.csv": b"text\nRain.\nIt fell.\n",
    "simple/v1.2.md": b"Same.",
}


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "given",
    [["all"], ["all/original", "all/simple"], [f"all/{name}" for name in FILES], ["all.zip"], ["zips"]],
)
def test_names_give_groups_and_folders_modalities_however_the_files_are_given(tmp_path, given):
    write(tmp_path / "all", FILES)
    write(tmp_path, {"all.zip": zipped({f"top/{name}": data for name, data in FILES.items()})})
    for side in ("original", "simple"):
        members = {name.partition("/")[2]: data for name, data in FILES.items() if name.startswith(side)}
        write(tmp_path, {f"zips/{side}.zip": zipped(members)})
    segments = read_segments([tmp_path / path for path in given], group_by_name=True)
    assert [(s.group, s.modality, s.text) for s in segments] == [
        ("flood", "original", "Rain fell."),
        ("v1.2", "original", "Same."),
        ("flood", "simple", "Rain."),
        ("flood", "simple", "It fell."),
        ("v1.2", "simple", "Same."),
    ]
    assert len({segment.document for segment in segments}) == 4


@pytest.mark.parametrize("given", ["original", "original/a.txt", "original.zip"])
def test_one_folder_keeps_its_name_and_its_files_have_no_partner(tmp_path, given):
    write(tmp_path, {"original/a.txt": b"One.", "original.zip": zipped({"a.txt": b"One."})})
    with pytest.warns(UserWarning, match="/a.txt has no partner"):
        [segment] = read_segments(tmp_path / given, group_by_name=True)
    assert (segment.group, segment.modality) == ("a", "original")


def test_files_that_only_an_outer_folder_tells_apart_are_warned_of(tmp_path):
    write(tmp_path, {"original/2020/a.txt": b"One.", "simple/2020/a.txt": b"Two."})
    with pytest.warns(UserWarning, match="same group and modality as"):
        read_segments(tmp_path, group_by_name=True)
    with pytest.raises(InputError, match="not by both"):
        read_segments(tmp_path, group_by_name=True, group_by_folder=True)
