from playwright.sync_api import expect

RATINGS = "item,ana,ben,flag\np1,1,1,red\np2,2,2,blue\np3,3,3,red\n"


def test_columns_are_chosen_without_choosing_the_file_again(admin, visit, accessibility_faults):
    page = visit(admin, "/ratings")
    page.set_input_files("[name=file]", {"name": "r.csv", "mimeType": "text/csv", "buffer": RATINGS.encode()})
    page.get_by_role("button", name="Measure agreement").click()
    expect(page.get_by_role("alert")).to_contain_text("not clear that 'flag'")
    for rater in ("ana", "ben"):
        page.get_by_role("checkbox", name=rater).check()
    assert not accessibility_faults(page)
    page.get_by_role("button", name="Measure agreement").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Agreement in r.csv")
    expect(page.locator("#outcome")).to_contain_text("100%")
    expect(page.get_by_role("checkbox", name="ben")).to_be_checked()
