"""`release` is stopped and repeated, and then a worker takes whatever job is left."""

import io
import tempfile

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from annotation.models import Job, Release
from annotation.services.exports import freezing, releases
from annotation.services.jobs import jobs


def command(*arguments):
    call_command("release", "whale", *arguments, stdout=(out := io.StringIO()))
    return out.getvalue()


def releases_after_a_worker_ran():
    for job in jobs.available():
        jobs.execute(job.pk)
    assert not Job.objects.filter(state__in=[*Job.UNFINISHED, Job.State.FAILED]).exists()
    return list(Release.objects.order_by("pk").values_list("number", "notes"))


@pytest.mark.parametrize("notes", ["", "corrected"])
def test_a_job_that_was_killed_midway_gives_way_to_the_repeat(study, notes):
    killed = releases.start(campaign=study.campaign, is_awaited=True)
    draft = Release.objects.create(corpus=study.corpus, campaign=study.campaign)
    Job.objects.filter(pk=killed.pk).update(
        state=Job.State.RUNNING, attempt=1, lease_ends=timezone.now(), checkpoint={"draft": draft.pk}
    )
    assert command("--notes", notes).startswith("Release 1 ")
    study.adjudicate(5, "similar")
    assert releases_after_a_worker_ran() == [(1, notes)]


def test_a_job_that_never_began_gives_way_to_the_repeat(study):
    releases.start(campaign=study.campaign, is_awaited=True)
    command()
    assert releases_after_a_worker_ran() == [(1, "")]


def test_a_release_that_a_worker_finished_for_a_killed_command_is_the_repeats_result(study):
    jobs.execute(releases.start(campaign=study.campaign, is_awaited=True).pk)
    assert command().startswith("Release 1 ")
    assert releases_after_a_worker_ran() == [(1, "")]
    assert command().startswith("Release 2 ")


def test_such_a_release_is_not_the_result_once_the_gold_has_changed(study):
    jobs.execute(releases.start(campaign=study.campaign, is_awaited=True).pk)
    study.adjudicate(5, "similar")
    assert "6 gold pairs" in command()


def test_no_temporary_file_has_a_name_and_ctrl_c_leaves_no_draft(study, monkeypatch, tmp_path):
    def interrupt(*arguments):
        assert list(tmp_path.iterdir()) == []
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path))
        patch.setattr(freezing, "_number", interrupt)
        with pytest.raises(CommandError, match="Interrupted"):
            command()
    assert releases_after_a_worker_ran() == []
    assert command().startswith("Release 1 ")
