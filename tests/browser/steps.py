"""Steps that the tests of several pages take."""

from playwright.sync_api import expect


def press(page, keys):
    """Press each of these keys, which are separated by spaces."""
    for key in keys.split():
        page.keyboard.press(key)


def wait_until_saved(page):
    expect(page.locator("#saving")).to_have_text("All saved")


def fits_window(page):
    return page.evaluate("document.documentElement.scrollHeight <= innerHeight")
