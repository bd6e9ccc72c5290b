"""Version 0.1 made this database, with one campaign for each way in which it damaged gold or kappa."""

import gzip
import json
from pathlib import Path

from tests.sites import Site

DAMAGED = Path(__file__).parent / "0.1-damaged" / "goldalign.sqlite3.gz"
REPAIRS = {
    "ruled": "2 pairs became gold.",  # three rulings lapsed under later labels, and one of those disagrees
    "stopped": "4 pairs were not truly gold",  # a higher overlap was cancelled halfway, and then released
    "known": "2 training and check pairs entered the gold.",
    "lowered": "2 pairs became gold; 4 labels became extras",  # three people held two pairs at overlap 1
    "peeked": "2 labels left kappa",  # someone exported the judgments, and then labelled
}


def test_the_upgrade_repairs_the_gold_once_says_how_and_leaves_releases_alone(tmp_path):
    with Site(tmp_path) as site:
        site.database_file.parent.mkdir(exist_ok=True)
        site.database_file.write_bytes(gzip.decompress(DAMAGED.read_bytes()))
        upgrade = site.attempt("verify")
        assert upgrade.returncode == 0
        for campaign, repair in REPAIRS.items():
            assert f"The upgrade repaired {campaign}: {repair}" in upgrade.stderr
        assert upgrade.stderr.count("make a new one") == 1
        assert "repaired" not in site.attempt("verify").stderr

        gold = map(json.loads, site.run("export", "storm", "--table", "gold").splitlines())
        assert sorted((row["campaign"], row["decided_by"]) for row in gold) == [
            *[("known", "known")] * 2,
            *[("lowered", "single")] * 2,
            *[("peeked", "agreement")] * 2,
            *[("ruled", "adjudication")] * 2,
        ]
        assert json.loads(site.run("agreement", "peeked", "--json"))["left_out"]["not_blind"] == 2
        assert len(site.run("export", "storm", "--table", "gold", "--release", "1").splitlines()) == 4
