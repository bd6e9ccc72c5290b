"""Every released command, flag, route, field, page and Python name is still there. More may be added."""

from pathlib import Path

import pytest

from tests.compatibility.interface import describe

SNAPSHOTS = sorted(Path(__file__).parent.glob("*/interface.txt"))


@pytest.mark.parametrize("snapshot", SNAPSHOTS, ids=lambda path: path.parent.name)
def test_the_released_interface_remains(snapshot):
    gone = set(snapshot.read_text("utf-8").splitlines()) - set(describe())
    assert not gone, "\n".join(["These no longer hold:", *sorted(gone)])
