import re

import pytest
from playwright.sync_api import expect

from annotation.models import Assignment, Campaign, Guidelines, Judgment, Scheme, Segment
from annotation.services.campaigns import campaigns
from annotation.services.training import known_answers
from tests.browser.steps import fits_window, press, type_keys, wait_for_guard, wait_for_pair, wait_until_saved
from tests.cast import E, N, Person, S, X, make_corpus, make_run

LABEL = "/campaigns/pilot/label"


def stored():
    return list(Judgment.objects.order_by("pk").values_list("action", "label", "revision"))


@pytest.mark.also_firefox
def test_keys_label_skip_undo_and_comment(visit, campaign, ann, accessibility_faults):
    page = visit(ann, LABEL)
    expect(page.locator("#left .text")).to_have_text("The storm flooded the harbour on Monday night.")
    assert fits_window(page)
    assert not accessibility_faults(page)
    for key in "4su":
        press(page, key)
    type_keys(page, "c1 number differs\n31")
    wait_until_saved(page)
    assert stored() == [("label", E, 1), ("skip", "", 1), ("undo", "", 2), ("label", S, 3), ("label", X, 1)]
    assert Judgment.objects.get(label=S).comment == "1 number differs"
    assert not Judgment.objects.filter(seconds=None).exists()
    expect(page.locator("#counts")).to_contain_text("3 labelled by you")

    for _ in range(5):
        wait_for_guard(page)
        page.keyboard.down("2")
    page.keyboard.up("2")
    wait_until_saved(page)
    assert stored()[5:] == [("label", N, 1)], "a held key labels once"

    with page.expect_response("**/give-back"):
        press(page, "p")
    assert not Assignment.objects.filter(state="held").exists()
    press(page, "Enter")
    expect(page.locator("#left .text")).to_be_visible()


@pytest.mark.also_firefox
def test_a_list_is_marked_confirmed_and_undone(visit, campaign, ann, accessibility_faults):
    page = visit(ann, LABEL)
    expect(page.locator("#left .text")).to_be_visible()
    press(page, "l")
    rows = page.locator(".pair-row")
    expect(rows).to_have_count(7)
    partners = rows.locator(".text").all_text_contents()
    type_keys(page, "4j3")
    assert not accessibility_faults(page)
    press(page, "Enter")
    wait_until_saved(page)
    assert [label for _, label, _ in stored()] == [E, S, X, X, X, X, X]
    assert set(Judgment.objects.values_list("view", flat=True)) == {"list"}
    pair = Assignment.objects.get(label=S).pair
    assert partners[2] in (pair.segment_a.text, pair.segment_b.text)

    press(page, "u")
    expect(rows.locator(".row-answer")).to_have_text(
        ["Exactly similar", "Unmarked", "Similar", *["Unmarked"] * 4]
    )
    wait_until_saved(page)
    assert sorted(Assignment.objects.exclude(label="").values_list("label", flat=True)) == [E, S]

    page.set_viewport_size({"width": 1366, "height": 560})
    press(page, "Enter")
    expect(page.locator("#status")).to_contain_text("more to read")
    assert Assignment.objects.exclude(label="").count() == 2, "what is below the fold is not confirmed"


def test_highlights_direction_and_neighbours_on_a_tablet(visit, db, accessibility_faults):
    arabic = "NASA أطلقت الصاروخ صباح اليوم"
    texts = {("a", ""): ["😀 Hi.\r\nBye. 雨です <i>", "Afterwards."], ("b", ""): [f"{arabic} bye 雨です"]}
    corpus = make_corpus(documents=texts)
    Segment.objects.filter(key="b:1").update(place={"speaker": "Layla", "start_time": 65.2})
    campaigns.create(corpus=corpus, name="pilot", run=make_run(corpus, threshold=0), highlight=True)
    tablet = {"viewport": {"width": 820, "height": 1100}, "has_touch": True, "color_scheme": "dark"}
    page = visit(Person("ann", corpus, "annotator"), LABEL, **tablet)
    expect(page.locator("#sides .text", has_text="😀").locator("mark").first).to_have_text("Bye")
    assert page.locator("#sides .text", has_text="😀").text_content() == texts["a", ""][0]
    expect(page.locator("#sides .text", has_text="NASA")).to_have_css("direction", "rtl")
    expect(page.locator("#sides")).to_contain_text("Layla · 1:05")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    press(page, "n")
    expect(page.locator("#neighbours")).to_contain_text("Afterwards.")
    assert not accessibility_faults(page)
    type_keys(page, "1n")
    page.get_by_role("button", name="Nearly similar").tap()
    wait_until_saved(page)
    assert stored() == [("label", N, 1)]


def test_own_scale_and_changed_guidelines(visit, corpus, run, ann):
    campaign = campaigns.create(
        corpus=corpus, name="pilot", run=run, scheme=Scheme.of_scale(["no", "maybe", "yes"])
    )
    page = visit(ann, LABEL)
    expect(page.locator("#scale strong")).to_have_text(["No", "Maybe", "Yes"])
    expect(page.locator("#left .text")).to_be_visible()
    example = {"left": "It rained.", "right": "Rain fell.", "label": "yes", "reason": "One event."}
    Guidelines.objects.create(campaign=campaign, version=2, text="Ignore **dates**.", examples=[example])
    Campaign.objects.update(guidelines_version=2)
    type_keys(page, "43")
    expect(page.locator("#guidelines-notice")).to_contain_text("changed, to version 2")
    press(page, "?")
    expect(page.locator("#help")).to_contain_text("Ignore dates.")
    expect(page.locator("#help .example")).to_contain_text("One event.")
    expect(page.locator("#guidelines-notice")).to_be_hidden()
    assert stored() == [("label", "yes", 1)]


def test_training_gives_feedback_before_moving_on(visit, campaign, ann):
    for a, b, label in [("herald:1", "post:1", E), ("herald:3", "post:4", X)]:
        known = {"segment_a": a, "segment_b": b, "label": label, "explanation": "Look at the event."}
        known_answers.add(campaign=campaign, purpose="training", actor=None, **known)
    known_answers.set_rules(campaign=campaign, actor=None, pass_mark=1.0)
    page = visit(ann, LABEL)
    expect(page.locator("#stage")).to_have_text("Training")
    press(page, "3")
    expect(page.locator("#feedback")).to_contain_text("the answer is Exactly similar. Look at the event.")
    type_keys(page, "\n1")
    expect(page.locator("#feedback")).to_contain_text("Right: Not similar.")
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("You got 1 of 2 right")
    assert [label for _, label, _ in stored()] == [S, X]


def test_leases_are_renewed_only_while_someone_is_there(visit, campaign, ann):
    page = visit(ann, "/")
    page.clock.install()
    page.goto(LABEL)
    expect(page.locator("#left .text")).to_be_visible()
    with page.expect_response("**/claim"):
        page.clock.fast_forward("00:31")
    page.wait_for_load_state("networkidle")
    claims = []
    page.on("request", lambda request: claims.append(request.url))
    page.clock.fast_forward("10:00")
    assert not claims
    with page.expect_response("**/claim"):
        page.mouse.move(300, 300)


def test_the_count_follows_an_undo_while_offline(visit, campaign, ann):
    page = wait_for_pair(visit(ann, LABEL))
    press(page, "3 s")
    wait_until_saved(page)
    with page.expect_response("**/claim"):
        page.evaluate("dispatchEvent(new Event('online'))")
    page.context.set_offline(True)
    for key, counts in [("u", "1 labelled by you"), ("u", "0 labelled by you"), ("4", "1 labelled by you")]:
        press(page, key)
        expect(page.locator("#counts")).to_have_text(re.compile(f"{counts}$"))
    page.context.set_offline(False)
    wait_until_saved(page)
    expect(page.locator("#counts")).to_contain_text("1 labelled by you")


def test_guidelines_that_were_read_on_their_own_page_are_not_pointed_to(visit, campaign, ann):
    Guidelines.objects.create(campaign=campaign, version=2, text="Ignore dates.")
    Campaign.objects.update(guidelines_version=2)
    page = visit(ann, LABEL)
    expect(page.locator("#guidelines-notice")).to_be_visible()
    page.context.new_page().goto("/campaigns/pilot/guidelines")
    expect(page.locator("#guidelines-notice")).to_be_hidden()
    page.reload()
    expect(wait_for_pair(page).locator("#guidelines-notice")).to_be_hidden()


@pytest.mark.parametrize("is_delayed", [False, True])
def test_a_pair_that_is_labelled_in_the_document_view_leaves_the_first_tab(visit, campaign, ann, is_delayed):
    page = wait_for_pair(visit(ann, LABEL))
    first = page.locator("#sides").text_content()
    if is_delayed:
        page.context.route("**/links", lambda route: route.abort())
    with page.expect_popup() as opened:
        press(page, "d")
    expect(opened.value.locator("#left [role=listbox]")).to_be_focused()
    press(opened.value, "4")
    expect(page.locator("#sides")).not_to_have_text(first)
    if is_delayed:
        page.reload()
        expect(wait_for_pair(page).locator("#sides")).not_to_have_text(first)
        page.context.unroute("**/links")
    press(page, "3")
    wait_until_saved(page)
    assert stored() == [("label", E, 1), ("label", S, 1)]


def test_a_label_that_comes_too_late_is_shown_as_an_extra(visit, campaign, admin, ann, bob):
    page = wait_for_pair(visit(ann, LABEL))
    ann.post("campaigns/pilot/give-back")
    for other in (admin, bob):
        other.label(campaign, E)
    press(page, "3")
    expect(page.locator("#extras")).to_contain_text("1 label kept as extra")


def test_someone_who_is_set_aside_is_told_so(visit, campaign, admin, ann):
    ann.label(campaign, E)
    admin.patch("campaigns/pilot/annotators/ann", is_set_aside=True)
    expect(visit(ann, LABEL).locator("#message")).to_contain_text("set your labels aside")


def test_the_count_of_a_stage_goes_on_by_one_after_a_pause(visit, db):
    corpus = make_corpus(
        documents={(name, ""): [f"Storm floods harbour {'!' * n}" for n in range(5)] for name in "ab"}
    )
    campaign = campaigns.create(corpus=corpus, name="pilot", run=make_run(corpus))
    Person("bob", corpus, "annotator").label(campaign, *[X] * 20)
    page = wait_for_pair(visit(Person("ann", corpus, "annotator"), LABEL))
    press(page, "1 1")
    wait_until_saved(page)
    with page.expect_response("**/give-back"):
        press(page, "p")
    press(page, "Enter")
    expect(wait_for_pair(page).locator("#counts")).to_have_text("2 of 25 in this stage · 2 labelled by you")
    press(page, "1")
    wait_until_saved(page)
    page.reload()
    expect(page.locator("#counts")).to_have_text("3 of 25 in this stage · 3 labelled by you")


def test_on_a_tablet_a_message_does_not_move_the_passages(visit, campaign, ann):
    page = visit(ann, LABEL, viewport={"width": 820, "height": 1180}, has_touch=True)
    expect(page.locator("#left .text")).to_be_visible()
    before = page.locator("#sides").bounding_box()
    press(page, "4")
    expect(page.locator("#status")).to_contain_text("Exactly similar")
    assert page.locator("#sides").bounding_box() == pytest.approx(before, abs=1)
