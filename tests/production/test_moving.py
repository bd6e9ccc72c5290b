from tests.sites import MANAGE, Site

BACKUP = MANAGE.parent / "tests" / "compatibility" / "0.1" / "backup.zip"


def results(site):
    return [
        site.run("export", "storm", "--table", "judgments"),
        site.run("agreement", "pilot", "--json"),
        site.run("release", "storm", "--list", "--json"),
    ]


def test_judgments_kappa_and_checksums_survive_a_move_to_postgresql_and_back(postgres, tmp_path_factory):
    first, last = (Site(tmp_path_factory.mktemp(name)) for name in ("first", "last"))
    middle = Site(tmp_path_factory.mktemp("middle"), DATABASE_URL=postgres.new_database())
    first.run("restore", BACKUP)
    before = results(first)
    for source, target in ((first, middle), (middle, last)):
        source.run("backup", "move.zip")
        target.run("restore", source.folder / "move.zip")
        assert results(target) == before
    assert "Release 2" in middle.run("release", "storm")  # new rows find free ids
    middle.run("verify")
