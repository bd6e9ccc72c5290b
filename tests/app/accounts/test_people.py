from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from annotation.models import Assignment, Invitation, LoginFailure, Token, User
from annotation.services.accounts import invitations, people
from tests.cast import PASSWORD, Person, S


def join(link, username="new", password=PASSWORD):
    return Client().post(link, {"username": username, "password": password})


def log_in(username, password=PASSWORD, path="/login", **more):
    return Client().post(path, {"username": username, "password": password}, **more)


def test_the_first_link_creates_one_admin(db):
    first, second = invitations.setup_path(), invitations.setup_path()
    assert join(first).status_code == 302
    assert join(first, "late").status_code == join(second, "late").status_code == 404
    assert [user.is_server_admin for user in User.objects.all()] == [True]
    assert invitations.setup_path() is None


def test_an_invitation_gives_its_role_as_often_as_it_says(admin):
    link = admin.post("corpora/storm/invitations", role="researcher", uses=2).json()["link"]
    assert [join(link, name).status_code for name in ("one", "two", "three")] == [302, 302, 404]
    assert {"name": "two", "roles": ["researcher"]} in admin.get("corpora/storm/people").json()


@pytest.mark.parametrize(("name", "password"), [("ada", PASSWORD), ("new", "short"), ("new", "password1")])
def test_a_refused_sign_up_does_not_use_the_link(admin, name, password):
    link = admin.post("corpora/storm/invitations").json()["link"]
    assert join(link, name, password).status_code in (400, 409)
    assert Invitation.objects.get().uses_left == 1


def test_an_invitation_expires(admin):
    link = admin.post("corpora/storm/invitations").json()["link"]
    Invitation.objects.update(expires=timezone.now())
    assert b"has expired" in join(link).content


def test_someone_with_an_account_joins_as_themselves(admin, outsider):
    browser = Client()
    browser.force_login(outsider.user)
    browser.post(admin.post("corpora/storm/invitations").json()["link"])
    assert outsider.get("corpora/storm").status_code == 200


def test_an_admin_resets_a_password_and_the_old_login_ends(admin, ann):
    browser = Client()
    browser.force_login(ann.user)
    link = admin.post("corpora/storm/people/ann/password-link").json()["link"]
    assert join(link, password="a wholly new one").status_code == 302
    assert log_in("ann").status_code == 400
    assert log_in("ann", "a wholly new one").status_code == 302
    assert browser.get("/api/v1/me").status_code == 401


def test_an_admin_cannot_take_over_an_account_with_wider_rights(admin, corpus, outsider, root):
    for person in (outsider, root):
        people.grant(user=person.user, corpus=corpus, role="annotator", actor=None)
        assert admin.post(f"corpora/storm/people/{person.name}/password-link").status_code == 403
    assert not Invitation.objects.exists()


def test_guessing_is_throttled_without_locking_others_out(ann, bob):
    assert [log_in("ann", "wrong").status_code for _ in range(6)] == [400] * 5 + [429]
    assert log_in("ann").status_code == 429
    assert log_in("bob").status_code == log_in("ann", REMOTE_ADDR="127.0.0.2").status_code == 302
    LoginFailure.objects.update(created=timezone.now() - timedelta(minutes=11))
    assert log_in("ann").status_code == 302


@pytest.mark.parametrize(
    ("target", "reached"), [("/account", "/account"), ("//example.org", "/"), ("logout", "/")]
)
def test_a_login_goes_on_only_to_our_own_pages(ann, target, reached):
    assert log_in("ann", path=f"/login?next={target}").url == reached


def test_a_token_is_stored_hashed_and_can_be_revoked(ann):
    made = ann.post("me/tokens", name="script").json()
    script = Client(headers={"Authorization": f"Token {made['token']}"})
    assert script.get("/api/v1/me").json()["name"] == "ann"
    assert made["token"] not in str(list(Token.objects.values()))
    ann.delete(f"me/tokens/{made['id']}")
    assert script.get("/api/v1/me").status_code == 401


def test_removing_an_annotator_keeps_their_labels_and_frees_their_pairs(admin, root, campaign, ann):
    ann.label(campaign, S)
    ann.claim(campaign)
    assert admin.send("put", "corpora/storm/people/ann", roles=[]).status_code == 200
    assert ann.get("campaigns/pilot").status_code == 404
    root.patch("users/ann", is_active=False)
    assert ann.get("me").status_code == 401
    assert sorted(Assignment.objects.values_list("state", "label")) == [("expired", ""), ("labelled", S)]


def follow(link, person):
    browser = Client()
    browser.force_login(person.user)
    return browser.post(link)


def test_someone_who_is_removed_rejoins_only_by_a_later_link(admin, outsider):
    used = admin.post("corpora/storm/invitations", uses=5).json()["link"]
    other = admin.post("corpora/storm/invitations", role="researcher", uses=5).json()["link"]
    follow(used, outsider)
    assert admin.delete("corpora/storm/people/otto").status_code == 204
    for link in (used, other):
        assert b"Ask an admin for a new link" in follow(link, outsider).content
    assert outsider.get("corpora/storm").status_code == 404
    assert sorted(Invitation.objects.values_list("uses_left", flat=True)) == [4, 5]
    assert join(used, "classmate").status_code == 302
    follow(admin.post("corpora/storm/invitations").json()["link"], outsider)
    assert outsider.get("corpora/storm").status_code == 200


def test_a_role_that_is_taken_away_does_not_come_back_by_its_link(admin, ann):
    link = admin.post("corpora/storm/invitations", role="admin", uses=5).json()["link"]
    follow(link, ann)
    other = admin.post("corpora/storm/invitations", role="researcher").json()["link"]
    admin.send("put", "corpora/storm/people/ann", roles=["annotator"])
    assert [follow(one, ann).status_code for one in (link, other)] == [403, 302]
    assert {"name": "ann", "roles": ["annotator", "researcher"]} in admin.get("corpora/storm/people").json()


def test_a_new_password_ends_a_lockout(admin, ann):
    assert [log_in("ann", "wrong").status_code for _ in range(6)][-1] == 429
    join(admin.post("corpora/storm/people/ann/password-link").json()["link"], password="a wholly new one")
    assert log_in("ann", "a wholly new one").status_code == 302


def test_only_the_right_password_or_token_learns_that_an_account_is_deactivated(root, ann):
    root.patch("users/ann", is_active=False)
    assert b"deactivated" not in log_in("ann", "wrong").content
    for _ in range(6):
        refused = log_in("ann")
        assert (refused.status_code, b"has been deactivated" in refused.content) == (403, True)
    assert "has been deactivated" in ann.get("me").json()["message"]
    assert b"has been deactivated" in join(root.post("users/ann/password-link").json()["link"]).content


def test_admins_cannot_lock_themselves_out(admin, root):
    assert admin.delete("corpora/storm/people/ada").status_code == 409
    assert admin.send("put", "corpora/storm/people/ada", roles=["annotator"]).status_code == 409
    assert root.patch("users/root", is_server_admin=False).status_code == 409


def test_admin_actions_are_logged(admin, campaign):
    admin.patch("campaigns/pilot", overlap=3)
    last = admin.get("corpora/storm/log").json()["results"][-1]
    assert (last["actor"], last["action"]) == ("ada", "In pilot, set overlap to 3")


def test_the_command_prints_a_token_alone(corpus, capsys):
    call_command("user", "zoe", "--corpus", "storm", "--role", "researcher", "--token")
    script = Client(headers={"Authorization": f"Token {capsys.readouterr().out.strip()}"})
    assert script.get("/api/v1/corpora/storm/runs").status_code == 200


def test_the_command_stores_nobody_for_an_unknown_corpus(corpus):
    with pytest.raises(CommandError, match="The corpora are: storm"):
        call_command("user", "zoe", "--corpus", "strom", "--role", "admin")
    assert not User.objects.exists()


def test_a_password_changes_only_with_the_current_one(db):
    zoe = Person("zoe")
    assert zoe.post("me/password", current="wrong", new="a wholly new one").status_code == 400
    assert zoe.post("me/password", current=PASSWORD, new="a wholly new one").status_code == 204
    assert log_in("zoe", "a wholly new one").status_code == 302
