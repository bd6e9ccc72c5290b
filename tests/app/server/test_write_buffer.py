"""Writes that are held back leave what they would have left had each been sent at once."""

from contextlib import suppress

import pytest
from django.db import IntegrityError, transaction

from annotation.models import LoginFailure, User
from annotation.services.db import raw_sql

pytestmark = pytest.mark.django_db


def add(name):
    raw_sql.append(LoginFailure(username=name))


def added():
    return list(LoginFailure.objects.order_by("pk").values_list("username", flat=True))


def rename(user, name):
    user.username = name
    raw_sql.update(user, "username")


def test_every_read_finds_the_writes_before_it():
    with raw_sql.buffered_writes():
        add("a")
        assert added() == ["a"]
        add("b")
        assert len(raw_sql.select(LoginFailure, "username = %s", "b")) == 1
        add("c")
    assert added() == ["a", "b", "c"]


def test_a_savepoint_takes_back_its_own_writes_and_no_others():
    with raw_sql.buffered_writes():
        add("before")
        with suppress(KeyError), transaction.atomic():
            add("taken back")
            raise KeyError
        with transaction.atomic():
            add("kept")
        add("after")
    assert added() == ["before", "kept", "after"]


def test_updates_keep_their_order_and_the_values_of_their_moment():
    first, second = (User.objects.create(username=name) for name in "ab")
    with raw_sql.buffered_writes():
        for user, name in ((first, "x"), (first, "spare"), (second, "a"), (first, "b")):
            rename(user, name)
        first.username = "not saved"
    assert [User.objects.get(pk=user.pk).username for user in (first, second)] == ["b", "a"]


def test_an_error_drops_what_is_held_and_ends_the_holding():
    with suppress(KeyError), transaction.atomic(), raw_sql.buffered_writes():
        add("dropped")
        raise KeyError
    add("later")
    assert added() == ["later"]


def test_a_failed_write_cannot_be_taken_for_that_of_another_query():
    first, _ = (User.objects.create(username=name) for name in "ab")
    with pytest.raises(IntegrityError), transaction.atomic(), raw_sql.buffered_writes():
        add("sent before the failure")
        rename(first, "b")
        with suppress(IntegrityError), transaction.atomic():  # as `get_or_create` does
            add("never reached")
    assert added() == []


def test_buffers_do_not_nest():
    with raw_sql.buffered_writes(), pytest.raises(RuntimeError), raw_sql.buffered_writes():
        add("never reached")
