from playwright.sync_api import expect


def test_an_admin_removes_someone(visit, admin, ann, bob, accessibility_faults):
    admin.post("corpora/storm/invitations", uses=3)
    page = visit(admin, "/corpora/storm/people")
    expect(page.get_by_role("button", name="Remove ada")).to_have_count(0)
    assert not accessibility_faults(page)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove ann").click()
    expect(page.get_by_role("rowheader")).to_have_text(["ada", "bob"])
    assert ann.get("corpora/storm").status_code == 404
