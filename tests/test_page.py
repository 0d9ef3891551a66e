import re
import shutil
import subprocess

import pytest
from helpers import encoded, fingers, serving
from playwright.sync_api import expect, sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_CAMERA = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    with serving("demo", "--serve", "--out", tmp_path_factory.mktemp("demo"), stdout=subprocess.PIPE, text=True) as (
        process,
        _,
    ):
        yield next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line)))


@pytest.fixture
def page(address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET + _CAMERA)
        page, trouble = browser.new_page(), []
        expect.set_options(timeout=30_000)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: address.split("#")[0] in request.url or trouble.append(request.url))
        page.goto(address)
        yield page
        browser.close()
        assert not trouble


def test_clicked_samples_are_judged_and_the_doubted_one_is_marked(page):
    for owner, verdict in (("ada, live fingers", "Accepted ada"), ("ada, latex copies", "Rejected")):
        for source in fingers(1, 0):
            page.get_by_label(f"{owner}: {source}").locator("img").click()
        page.locator("#submit").click()
        expect(page.get_by_role("status")).to_contain_text(verdict)
    expect(page.locator(".slot[data-part=spoof]")).to_have_count(3)
    expect(page.locator("#events li").first).to_contain_text("looks like a spoof")
    assert "key" not in page.url


def test_enrolling_by_keyboard_on_a_phone_keeps_a_name_as_text(page):
    page.set_viewport_size({"width": 360, "height": 700})
    name = "<img src=x>/é"
    page.get_by_role("radio", name="Verify").focus()
    for key in ("ArrowRight", "ArrowRight", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("#demo")).to_be_visible()
    page.keyboard.press("Control+A")
    page.keyboard.type(name)
    tiff = {"name": "a.tif", "mimeType": "image/tiff", "buffer": encoded(fingers(200, 0)["right-index"], "TIFF")}
    page.locator("[type=file]").first.set_input_files(tiff)
    expect(page.locator(".slot img").first).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#people")).to_contain_text(name)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label(f"Forget {name}").press("Enter")
    expect(page.locator("#people li")).to_have_count(2)


def test_the_camera_gives_a_sample(page):
    expect(page.locator("#demo")).to_be_visible()
    page.get_by_role("button", name="Camera").first.click()
    page.get_by_role("button", name="Take the picture").click()
    expect(page.locator(".slot img").first).to_be_visible()
    page.locator("#submit").click()
    expect(page.locator(".slot[data-part=unusable]")).to_have_count(1)


def test_a_wrong_key_is_asked_for_again(page):
    page.get_by_role("button", name="Change key").click()
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That key is not valid.")
