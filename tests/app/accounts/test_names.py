"""A name means one person, whatever its letter case."""

from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.test import Client

from annotation.errors import Conflict
from annotation.models import Invitation, User
from annotation.services.accounts import people
from tests.app.accounts.test_people import follow, join, log_in
from tests.cast import PASSWORD, Person

upgrade = import_module("annotation.migrations.0005_names_in_any_case")


def name_after_login(username, password=PASSWORD):
    browser = Client()
    browser.post("/login", {"username": username, "password": password})
    return browser.get("/api/v1/me").json().get("name")


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("Judy", " judy "),
        ("Élodie", "e\u0301LODIE"),
        ("Straße", "STRASSE"),
        ("Οδυσσεύς", "ΟΔΥΣΣΕΎΣ"),
        ("Дарья", "дарья"),
        ("ana", "ＡＮＡ"),
    ],
)
def test_another_letter_case_is_the_same_person(admin, root, name, typed):
    link = admin.post("corpora/storm/invitations", uses=2).json()["link"]
    assert [join(link, one).status_code for one in (name, typed)] == [302, 409]
    assert name_after_login(typed) == people.find_or_create(typed).username == name
    call_command("user", typed, "--corpus", "storm", "--role", "researcher")
    assert {"name": name, "roles": ["annotator", "researcher"]} in admin.get("corpora/storm/people").json()
    assert root.patch(f"users/{typed}", is_active=False).json()["name"] == name
    assert User.objects.count() == 3


def test_an_accent_makes_another_name(db):
    assert people.find_or_create("rene") != people.find_or_create("René")


@pytest.mark.parametrize("name", ["ann", "nobody"])
def test_changing_the_case_gives_no_further_guesses(ann, name):
    spellings = [name, name.upper(), name.title()] * 2
    assert [log_in(one, "wrong").status_code for one in spellings] == [400] * 5 + [429]


@pytest.fixture
def namesakes(db):
    """`ana` and `Ana`, as an upgrade finds them."""
    people.create(username="ana", password=PASSWORD)
    later = people.create(username="later", password="another good one")
    User.objects.filter(pk=later.pk).update(username="Ana")
    upgrade.fold_names(apps, None)


def test_older_accounts_that_differ_by_case_keep_working(namesakes):
    assert (name_after_login("ana"), name_after_login("Ana", "another good one")) == ("ana", "Ana")
    assert name_after_login("Ana") is None
    assert [people.find_or_create(name).username for name in ("Ana", "ana")] == ["Ana", "ana"]
    people.reset_password(user=people.find("Ana"), password="a wholly new one")
    assert name_after_login("Ana", "a wholly new one") == "Ana"


def test_a_third_spelling_is_neither_guessed_nor_created(namesakes):
    with pytest.raises(CommandError, match="could mean 'ana' or 'Ana'"):
        call_command("user", "ANA", "--token")
    with pytest.raises(Conflict):
        people.create(username="ANA")


def test_a_login_does_not_clear_the_guesses_at_a_namesake(namesakes):
    for _ in range(5):
        log_in("Ana", "wrong")
    assert [log_in(name).status_code for name in ("ana", "Ana")] == [302, 429]


def test_an_upgrade_bars_those_who_were_removed_after_a_link_was_made(admin, corpus):
    removed = Person("tom to tim", corpus, "annotator")
    earlier = admin.post("corpora/storm/invitations").json()["link"]
    admin.delete(f"corpora/storm/people/{removed.name}")
    later = admin.post("corpora/storm/invitations").json()["link"]
    Invitation.barred.through.objects.all().delete()
    upgrade.bar_removed_people(apps, None)
    assert [follow(link, removed).status_code for link in (earlier, later)] == [403, 302]
