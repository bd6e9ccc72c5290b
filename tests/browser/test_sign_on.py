"""Single sign-on against a real provider process."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from annotation.environment import OpenIDProvider
from annotation.models import Identity, Membership, User
from annotation.services.accounts import invitations
from tests.cast import need
from tests.servers import Process, free_port, says

TESTS = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def issuer(live_server, tmp_path_factory):
    is_installed = shutil.which("node") and (TESTS.parent / "frontend/node_modules/oidc-provider").exists()
    need(is_installed, "The OpenID provider (npm --prefix frontend install)")
    port = free_port()
    command = ["node", TESTS / "openid_provider.mjs", port, f"{live_server.url}/sign-on/callback"]
    process = Process(command, tmp_path_factory.mktemp("provider") / "log", says("is ready")).start()
    yield f"http://127.0.0.1:{port}"
    process.kill()


@pytest.fixture(autouse=True)
def provider(settings, issuer):
    settings.OIDC = OpenIDProvider(issuer, "goldalign", "a shared secret", "Campus")


def sign_on(page, subject, name="", answer="Allow"):
    page.get_by_role("button", name="with Campus").click()
    page.locator("[name=subject]").fill(subject)
    page.locator("[name=name]").fill(name)
    page.get_by_role("button", name=answer).click()
    return page


def expect_user(page, name):
    expect(page.locator("nav.account a").last).to_have_text(name)


def test_an_invitation_gives_the_role_and_only_the_subject_identifies(visit, corpus, admin, issuer):
    path = invitations.join_path(corpus=corpus, role="adjudicator", actor=None)
    expect_user(sign_on(visit(None, path), "s-1", "ada"), "ada-2")
    assert list(Membership.objects.filter(user__username="ada-2").values_list("role")) == [("adjudicator",)]
    assert list(Identity.objects.values_list("issuer", "subject")) == [(issuer, "s-1")]

    page = visit(None, "/corpora/storm")
    callbacks = []
    page.on("request", lambda request: "/sign-on/callback?" in request.url and callbacks.append(request.url))
    expect_user(sign_on(page, "s-1", "renamed"), "ada-2")
    assert page.url.endswith("/corpora/storm")

    stranger = sign_on(visit(None, "/login"), "s-2", "ada-2")  # with the same name and e-mail address
    expect(stranger.locator("main")).to_contain_text("no account here is linked to you")
    assert stranger.goto(callbacks[0]).status == 400
    assert User.objects.count() == 2


def test_a_person_with_a_password_links_and_unlinks(visit, ann):
    page = sign_on(visit(ann, "/account"), "s-1")
    expect(page.get_by_role("button", name="Unlink")).to_be_visible()
    assert Identity.objects.get().user == ann.user
    page.get_by_role("button", name="Unlink").click()
    expect(page.get_by_role("button", name="Link with Campus")).to_be_visible()
    assert not Identity.objects.exists()


def test_a_refusal_a_wrong_state_or_a_wrong_secret_logs_nobody_in(visit, corpus, settings):
    path = invitations.join_path(corpus=corpus, role="annotator", actor=None)
    page = sign_on(visit(None, path), "s-1", answer="Deny")
    expect(page.locator("main")).to_contain_text("cancelled or refused")
    page.goto(path)
    page.get_by_role("button", name="with Campus").click()
    expect(page.locator("[name=subject]")).to_be_visible()
    assert page.goto("/sign-on/callback?code=a&state=b").status == 403
    settings.OIDC = settings.OIDC._replace(client_secret="wrong")
    page.goto(path)
    expect(sign_on(page, "s-1").locator("main")).to_contain_text("The sign-on failed")
    assert not User.objects.exists() and invitations.usable().count() == 1
