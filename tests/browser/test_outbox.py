"""No label is lost, doubled or given to the wrong person."""

import json
import random
import re
import uuid

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.models import Adjudication, Assignment, Judgment
from tests.browser.steps import press, type_keys, wait_for_pair
from tests.cast import PASSWORD, E, N, S, X, make_sources_campaign

LABEL = "/campaigns/pilot/label"
JUDGMENTS = re.compile("/judgments(/batch)?$")


@pytest.fixture
def page(visit, campaign, ann):
    return wait_for_pair(visit(ann, LABEL))


def expect_badge(page, text):
    expect(page.locator("#saving")).to_have_text(text, timeout=15_000)


def stored():
    return list(Judgment.objects.order_by("pk").values_list("label", flat=True))


def log_in(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Enter")


@pytest.mark.also_firefox
def test_labels_given_offline_are_sent_in_order(page):
    page.context.set_offline(True)
    type_keys(page, "43u21")
    expect_badge(page, "5 unsaved")
    expect(page.locator("#stalled")).to_contain_text("not answering")
    page.context.set_offline(False)
    expect_badge(page, "All saved")
    assert stored() == [E, S, "", N, X]


@pytest.mark.also_firefox
def test_unsent_labels_survive_a_reload(page):
    page.context.route(JUDGMENTS, lambda route: route.abort())
    type_keys(page, "43")
    third = page.locator("#sides").text_content()
    page.reload()
    expect_badge(page, "2 unsaved")
    expect(page.locator("#sides")).to_have_text(third)
    page.context.unroute(JUDGMENTS)
    expect_badge(page, "All saved")
    assert stored() == [E, S]


def test_labels_that_piled_up_go_in_one_request_and_a_refusal_costs_no_other(page, ann, campaign):
    page.context.set_offline(True)
    type_keys(page, "432")
    ann.judge(campaign, ann.claim(campaign, 2)[1], X)
    answered = []
    page.on("response", lambda response: JUDGMENTS.search(response.url) and answered.append(response.url))
    # A batch that failed just before the network returned would be sent singly.
    page.context.route("**/judgments", lambda route: route.abort())
    page.context.set_offline(False)
    expect_badge(page, "1 refused")
    expect(page.locator("#refusals")).to_contain_text("The saved label is Not similar")
    assert stored() == [X, E, N]
    assert [url.rpartition("/")[2] for url in answered] == ["batch"]


@pytest.mark.parametrize(("status", "code"), [(400, "too_large"), (500, "server_error"), (200, "")])
def test_a_batch_that_fails_as_a_whole_is_sent_singly(page, status, code):
    page.context.set_offline(True)
    type_keys(page, "432")
    page.route("**/batch", lambda route: route.fulfill(status=status, json={"code": code, "message": "No."}))
    page.context.set_offline(False)
    expect_badge(page, "All saved")
    assert stored() == [E, S, N]


def test_two_tabs_may_send_the_same_batch(page):
    other = page.context.new_page()
    other.goto(LABEL)
    wait_for_pair(other)
    page.context.set_offline(True)
    type_keys(page, "432")
    expect_badge(other, "3 unsaved")
    page.context.set_offline(False)
    for tab in (page, other):
        expect_badge(tab, "All saved")
    assert stored() == [E, S, N]


def test_a_label_whose_answer_was_lost_survives_a_reload_and_is_stored_once(page):
    def crash_after_storing(route):
        route.fetch()
        route.fulfill(status=502, body="Bad gateway")

    page.route(JUDGMENTS, crash_after_storing)
    type_keys(page, "43")
    expect(page.locator("#stalled")).to_contain_text("not answering")
    third = page.locator("#sides").text_content()
    page.reload()
    expect_badge(page, "2 unsaved")
    expect(page.locator("#sides")).to_have_text(third)
    assert stored() in ([E], [E, S])  # the second may have gone in a batch
    page.unroute_all(behavior="wait")
    expect_badge(page, "All saved")
    assert stored() == [E, S]


def test_labels_outlast_a_login_and_never_change_author(page, ann, bob, campaign):
    bob.claim(campaign)
    Session.objects.all().delete()
    press(page, "3")
    expect(page.locator("#stalled")).to_contain_text("Your login has ended")

    other = page.context.new_page()
    other.goto(f"/login?next={LABEL}")
    log_in(other, "bob")
    expect_badge(wait_for_pair(other), "All saved")
    other.close()
    with page.expect_response("**/judgments") as attempt:
        page.evaluate("dispatchEvent(new Event('online'))")
    assert (attempt.value.status, stored()) == (401, [])

    page.get_by_role("link", name="Log in again").click()
    log_in(page, "ann")
    expect_badge(page, "All saved")
    assert list(Judgment.objects.values_list("assignment__annotator", "label")) == [(ann.user.pk, S)]


@pytest.mark.also_firefox
def test_two_tabs_share_the_work(page):
    other = page.context.new_page()
    other.goto(LABEL)
    wait_for_pair(other)
    for tab, key in [(page, "4"), (other, "3"), (page, "2")]:
        press(tab, key)
        expect_badge(tab, "All saved")
        expect(other.locator("#sides")).to_have_text(page.locator("#sides").text_content())
    assert list(Assignment.objects.filter(revision=1).order_by("pk").values_list("label", flat=True)) == [
        E,
        S,
        N,
    ]


def test_a_late_label_is_refused_visibly_and_can_be_insisted_on(page, ann, campaign):
    page.context.set_offline(True)
    type_keys(page, "4u32")
    ann.judge(campaign, ann.claim(campaign)[0], X)
    page.context.set_offline(False)
    expect_badge(page, "1 refused")
    assert stored() == [X, N], "the undo that built on the refused label did not remove the newer one"
    page.reload()
    expect(page.locator("#refusals")).to_contain_text("The saved label is Not similar")
    page.get_by_role("button", name="Save this one instead").click()
    expect_badge(page, "All saved")
    assert stored() == [X, N, S]


def test_labels_are_sent_when_the_browsers_storage_is_full(page):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('Full'); }; }")
    page.context.set_offline(True)
    press(page, "3")
    expect(page.locator("#stalled")).to_contain_text("keep this page open")
    page.context.set_offline(False)
    expect_badge(page, "All saved")
    assert stored() == [S]


def leave_in_outbox(page, person, route, bodies):
    """Store entries exactly as the pages of release 0.1 did. Never change this to suit newer code."""
    owner = f"{person.user.pk}-{int(person.user.created.timestamp())}"
    for order, body in enumerate(bodies, 1_750_000_000_000):
        body["request_id"] = str(uuid.uuid4())
        key = f"goldalign.outbox.{owner}.{order:015}.{body['request_id']}"
        entry = {"key": key, "url": f"/api/v1/campaigns/{route}", "body": body, "summary": "A label."}
        page.evaluate("([key, text]) => localStorage.setItem(key, text)", [key, json.dumps(entry)])


def test_labels_left_waiting_by_the_first_release_are_sent_unchanged(visit, corpus, campaign, admin, bob):
    sources = make_sources_campaign(corpus)
    first, second = (pair["id"] for pair in admin.claim(campaign, 2))
    region, other_region = (pair["id"] for pair in admin.claim(sources, 2))
    bob.label(campaign, S)
    bob.label(sources, ["herald:2"])
    on_pair_page = {"revision": 0, "comment": "", "seconds": 2.5, "view": "pair"}
    in_history = {"revision": 1, "comment": "later", "view": "history"}
    ruling = {"comment": "", "revision": 0}
    waiting = {
        "pilot/judgments": [
            {"pair": first, "action": "label", "label": E, **on_pair_page},
            {"pair": second, "action": "skip", **on_pair_page},
            {"pair": second, "action": "label", "label": N, "seconds": None, **in_history},
        ],
        "origins/judgments": [
            {"pair": region, "action": "label", "label": ["herald:1", "post:1"], **on_pair_page},
            {"pair": other_region, "action": "label", "label": ["post:2"], **on_pair_page},
            {"pair": other_region, "action": "label", "label": [], **in_history},
        ],
    }
    page = visit(admin, "/")
    sent = []

    def note(request):
        if request.method == "POST":
            bodies = request.post_data_json.get("judgments", [request.post_data_json])
            sent.extend({key: body[key] for key in body if key != "waited"} for body in bodies)

    page.on("request", note)

    def send_from(path, entries):
        page.goto("/")
        sent.clear()
        for route, bodies in entries.items():
            leave_in_outbox(page, admin, route, bodies)
        page.goto(path)
        expect_badge(page, "All saved")
        for bodies in entries.values():
            assert [body for body in sent if body in bodies] == bodies

    send_from("/campaigns/origins/choose", waiting)
    assert Judgment.objects.filter(assignment__annotator=admin.user).count() == 6
    rulings = {}
    for name, label in (("pilot", S), ("origins", [])):
        (case,) = admin.get(f"campaigns/{name}/adjudications").json()["results"]
        rulings[f"{name}/adjudications"] = [
            {"pair": case["id"], "label": label, "basis": case["basis"], **ruling}
        ]
    send_from("/campaigns/origins/settle", rulings)
    assert Adjudication.objects.count() == 2


def test_random_keys_on_a_bad_network_are_each_stored_once_and_in_order(page):
    rng = random.Random(7)

    def unreliable(route):
        if rng.random() > 0.08:
            return route.continue_()
        if rng.random() < 0.5:
            route.fetch()
        return route.abort()

    page.evaluate("""async () => {
      const script = document.querySelector("script[src*=labelling]").src;
      const { outbox } = await import(new URL("../lib/save_status.js", script));
      window.queued = new Set();
      const note = () => outbox.waiting().forEach(({ body }) => queued.add(body.request_id));
      outbox.addEventListener("change", note);
    }""")
    page.route(JUDGMENTS, unreliable)
    type_keys(page, "".join(rng.choices("1234suuujl\n", k=40)))
    expect(page.locator("#saving")).to_have_text("All saved", timeout=60_000)
    ids = [
        str(request_id) for request_id in Judgment.objects.order_by("pk").values_list("request_id", flat=True)
    ]
    assert ids and ids == page.evaluate("[...queued]")
