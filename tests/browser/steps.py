"""Steps that the tests of several pages take."""

from playwright.sync_api import expect

GUARD_ENDED = """async () => {
  while (document.querySelector("[data-guarded]")) await new Promise((done) => setTimeout(done, 10));
}"""


def wait_for_guard(page):
    """Wait out the moment after a new pair in which a press counts as a double tap."""
    page.evaluate(GUARD_ENDED)


def press(page, keys):
    """Press each of these keys, which are separated by spaces, no faster than the page takes them."""
    for key in keys.split():
        wait_for_guard(page)
        page.keyboard.press(key)


def type_keys(page, text):
    """The same for each character of a text."""
    for character in text:
        wait_for_guard(page)
        page.keyboard.type(character)


def wait_for_pair(page):
    expect(page.locator("#work")).to_be_visible()
    return page


def wait_until_saved(page):
    expect(page.locator("#saving")).to_have_text("All saved")


def fits_window(page):
    return page.evaluate("document.documentElement.scrollHeight <= innerHeight")
