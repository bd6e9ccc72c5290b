import pytest
from django.core.exceptions import ImproperlyConfigured

from annotation import environment
from annotation.errors import Conflict, Forbidden, NotFound
from annotation.models import Identity, User
from annotation.services.accounts import identities, invitations, people
from annotation.services.accounts.identities import Claims
from tests.servers import free_port

ISSUER = "https://login.example.org"
ZOE = Claims(ISSUER, "1", "zoe")


def accept(path, claims):
    return identities.accept(invitation=invitations.find(path.rpartition("/")[2]), claims=claims)


def invite(corpus, role="annotator", uses=1):
    return invitations.join_path(corpus=corpus, role=role, uses=uses, actor=None)


def test_an_identity_is_its_issuer_and_its_exact_subject(corpus):
    user = accept(invite(corpus), Claims(ISSUER, "a", "zoe"))
    assert identities.log_in(Claims(ISSUER, "a", "renamed")) == user and not user.has_usable_password()
    for other in (Claims(ISSUER, "A", "zoe"), Claims("https://other.example.org", "a", "zoe")):
        with pytest.raises(Forbidden, match="no account"):
            identities.log_in(other)


def test_each_invitation_adds_its_role_once_and_a_removed_person_stays_out(corpus):
    once, kept = invite(corpus), invite(corpus, "researcher", uses=5)
    user = accept(once, ZOE)
    assert accept(kept, ZOE) == user and people.members(corpus) == {user: ["annotator", "researcher"]}
    with pytest.raises(NotFound):
        accept(once, Claims(ISSUER, "2"))
    people.set_roles(user=user, corpus=corpus, roles=set(), actor=None)
    with pytest.raises(Forbidden, match="took your role"):
        accept(kept, ZOE)
    people.change_account(user=user, actor=None, is_active=False)
    with pytest.raises(Forbidden, match="deactivated"):
        identities.log_in(ZOE)


@pytest.mark.parametrize(
    ("given", "name"), [("ANN", "ANN-2"), ("CAMPUS\\zoë", "CAMPUS zoë"), ("", "user"), ("a\0", "user")]
)
def test_a_new_account_gets_a_free_and_valid_name(corpus, ann, given, name):
    assert accept(invite(corpus), Claims(ISSUER, "1", given)).username == name


def test_the_first_admin_and_a_password_link_can_use_it(ann, bob):
    assert accept(invitations.setup_path(), ZOE).is_server_admin and invitations.setup_path() is None
    path = invitations.password_path(user=ann.user, actor=None)
    with pytest.raises(Conflict, match="another account"):
        accept(path, ZOE)
    assert accept(path, Claims(ISSUER, "2")) == ann.user
    accept(invitations.password_path(user=ann.user, actor=None), Claims(ISSUER, "3"))
    assert Identity.objects.get(user=ann.user).subject == "3"


def test_nobody_unlinks_their_only_way_in(corpus, client):
    client.force_login(accept(invite(corpus), ZOE))
    assert client.delete("/api/v1/me/sign-on").status_code == 409 and Identity.objects.exists()


def test_unset_it_is_not_offered_and_a_provider_that_is_down_is_named(db, client, settings):
    assert "sign-on" not in client.get("/login").text
    assert client.post("/sign-on").url == client.get("/sign-on/callback").url == "/login"
    settings.OIDC = environment.OpenIDProvider(f"http://127.0.0.1:{free_port()}", "id", "secret", "Campus")
    assert "Log in with Campus" in client.get("/login").text
    response = client.post("/sign-on")
    assert response.status_code == 503 and "did not answer" in response.text and not User.objects.exists()


def test_the_variables_are_checked(monkeypatch):
    assert environment.openid_provider() is None
    monkeypatch.setenv("GOLDALIGN_OIDC_ISSUER", ISSUER)
    with pytest.raises(ImproperlyConfigured, match="GOLDALIGN_OIDC_CLIENT_ID"):
        environment.openid_provider()
    monkeypatch.setenv("GOLDALIGN_OIDC_CLIENT_ID", "id")
    monkeypatch.setenv("GOLDALIGN_OIDC_CLIENT_SECRET", "secret")
    assert environment.openid_provider() == (ISSUER, "id", "secret", "single sign-on")
    for wrong in ("http://login.example.org", "http://localhost.example.org", "login.example.org"):
        monkeypatch.setenv("GOLDALIGN_OIDC_ISSUER", wrong)
        with pytest.raises(ImproperlyConfigured, match="https://"):
            environment.openid_provider()
