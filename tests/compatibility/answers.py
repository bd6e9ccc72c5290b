"""Ask a running site what was recorded of a released version, and compare the two answers."""

import hashlib
import io
import json
import math
import re
import zipfile

from tests.servers import until

# These fields must remain, but their values are free.
MAY_CHANGE = (
    r"campaigns/\w+/agreement\.computed",  # a time
    # Version 0.1 filled these from a binary scale that such campaigns never used.
    r"campaigns/(sources|topics)\.(scale|aligned_from)",
    r"campaigns/(sources|topics)/progress\.(labels|aligned|bands\[0\]\.aligned)",
    # It left training and check pairs out of the gold, counted checks as judgments, and gave no total here.
    r"campaigns/(pilot|sources|topics)/progress\.(pairs_started|gold|aligned|labels|bands|judgments)",
    r"campaigns/\w+/progress\.hours_left",
    r"campaigns/\w+/adjudications\?list=skipped\.total",
    # A set-aside annotator's answers to these checks were not called extras, which gave the checks away.
    r"campaigns/\w+/judgments \{'pair': (2|30|45),.*\.extra",
)


def fetch(client, path):
    """The answer as JSON. JSON Lines give rows, CSV its columns' positions, and ZIP its members' SHA-256."""
    answer = client.get(path)
    if not isinstance(answer, bytes):
        return answer
    if path.endswith("format=csv"):
        header = answer.decode("utf-8-sig").splitlines()[0]
        return {column: position for position, column in enumerate(header.split(","))}
    if not answer.startswith(b"PK"):
        return [json.loads(line) for line in answer.splitlines()]
    with zipfile.ZipFile(io.BytesIO(answer)) as archive:
        return {name: hashlib.sha256(archive.read(name)).hexdigest() for name in archive.namelist()}


def comparable(path, answer):
    """An answer without what was corrected on purpose: the order of a history, and gold that was missing."""
    if path.endswith("/history"):
        return {**answer, "results": sorted(answer["results"], key=lambda row: row["id"])}
    if path.endswith("table=gold"):
        return [row for row in answer if row["decided_by"] != "known"]
    return answer


def differences(old, new, where):
    """Where `new` departs from `old`. It may have more fields, but every old one keeps its value."""
    if re.fullmatch("|".join(MAY_CHANGE), where):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from differences(value, new[key], f"{where}.{key}")
            else:
                yield f"{where}.{key} is gone"
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{where} had {len(old)} items, and has {len(new)}"
        else:
            for index, values in enumerate(zip(old, new, strict=True)):
                yield from differences(*values, f"{where}[{index}]")
    elif isinstance(old, float) and isinstance(new, int | float):
        if not math.isclose(old, new, abs_tol=1e-9):
            yield f"{where} was {old}, and is {new}"
    elif old != new:
        yield f"{where} was {old!r}, and is {new!r}"


def wait_for_jobs(site):
    """Wait until no job is left to run, and fail if one has failed."""
    unfinished = "SELECT id FROM annotation_job WHERE state IN ('queued', 'running')"
    until(lambda: not site.sql(unfinished), 300, explain=site.logs)
    failed = site.sql("SELECT kind, error FROM annotation_job WHERE state = 'failed'")
    assert not failed, f"{failed}\n{site.logs()}"
