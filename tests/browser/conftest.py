import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from os import environ

import pytest
from playwright.sync_api import expect, sync_playwright
from support import answers, free_port, unavailable, wait_for

PATIENCE = int(environ.get("S3E_TEST_PATIENCE", 120)) * 1000
expect.set_options(timeout=PATIENCE)
# The headless shell is the same browser without its window, at a third of the processor time.
CHROMIUMS = (
    environ.get("S3E_TEST_CHROMIUM", "chromium-headless-shell"),
    "chromium",
    "chromium-browser",
    "google-chrome",
)
# With no GPU, a spinner takes a whole core for as long as the page waits.
NO_ANIMATIONS = """
const sheet = new CSSStyleSheet();
sheet.replaceSync(`*, ::before, ::after {
  animation-duration: 0s !important; transition-duration: 0s !important;
}
[data-testid=stStatusWidget] { display: none }`);
document.adoptedStyleSheets.push(sheet);
"""


class Dashboard:
    """A browser tab on a real server."""

    def __init__(self, page, url):
        self.page, self.url = page, url

    def open(self, path, **query):
        self.page.goto(f"{self.url}/{path}?" + "&".join(f"{k}={v}" for k, v in query.items()))
        self.page.get_by_role("heading").first.wait_for()
        return self.settle()

    def settle(self):
        """Wait until the page's script has run to its end, with no exception."""
        self.page.wait_for_timeout(400)
        expect(self.page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-script-state", "notRunning"
        )
        assert self.page.get_by_test_id("stException").all_inner_texts() == []
        return self

    def sees(self, text):
        expect(self.page.get_by_test_id("stMain")).to_contain_text(text)

    def click(self, name, role="button", exact=False):
        self.page.get_by_role(role, name=name, exact=exact).first.click()
        return self.settle()

    def select(self, label, value):
        box = (
            self.page.get_by_test_id("stSelectbox")
            .filter(has_text=label)
            .get_by_role("combobox")
            .first
        )
        box.click()
        box.fill(value)
        self.page.wait_for_timeout(300)
        box.press("Enter")
        return self.settle()

    def type(self, label, value):
        self.page.get_by_label(label, exact=True).fill(value)
        self.page.keyboard.press("Enter")
        return self.settle()

    def upload(self, *paths):
        self.page.locator("input[type=file]").first.set_input_files(paths)
        return self.settle()

    def plot(self, key):
        plot = self.page.locator(f"[class*=st-key-{key}] .js-plotly-plot")
        plot.locator(".main-svg").first.wait_for()
        plot.scroll_into_view_if_needed()
        return plot

    def point_at(self, element, click=False):
        box = element.bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
        self.page.wait_for_timeout(300)
        if click:
            self.page.mouse.down()
            self.page.mouse.up()
        return self.settle()


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, CHROMIUMS)), None)
    if path is None:
        unavailable("no Chromium on PATH; install it, or set S3E_TEST_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@contextmanager
def running(*options, **process):
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = [sys.executable, "-m", "s3e_core.cli", "--port", str(port), "--no-browser"]
    with subprocess.Popen([*command, *options], **process) as server:
        try:
            wait_for(lambda: answers(f"{url}/_stcore/health"))
            yield server, url
        finally:
            server.terminate()


def new_context(browser):
    context = browser.new_context(viewport={"width": 1400, "height": 1500})
    context.set_default_timeout(PATIENCE)
    context.add_init_script(NO_ANIMATIONS)
    return context


@pytest.fixture(scope="package")
def warm(browser, tmp_path_factory):
    """A server that has imported its libraries, and a browser that has compiled its scripts.

    Its workspace is a link, which it follows at each request.
    """
    link = tmp_path_factory.mktemp("warm") / "home"
    with (
        running(env=environ | {"S3E_HOME": str(link)}) as (_, url),
        new_context(browser) as context,
    ):
        yield link, url, context


def forget(context, url):
    """Close the tabs, and drop all that they stored but the cache."""
    blank = context.new_page()
    for page in context.pages[:-1]:
        page.close()
    stored = {"origin": url, "storageTypes": "cookies,local_storage"}
    context.new_cdp_session(blank).send("Storage.clearDataForOrigin", stored)
    blank.close()


@pytest.fixture
def serve(browser, home, request):
    """Serve the test's workspace. Gives a function that opens tabs, each in a browser of its own.

    The server is a new one if it has options or `is_new` is set.
    """
    with ExitStack() as stack:

        def start(*options, stderr=None, is_new=False):
            if options or is_new:
                (server, url), spare = stack.enter_context(running(*options, stderr=stderr)), []
            else:
                server, (link, url, *spare) = None, request.getfixturevalue("warm")
                link.symlink_to(home, target_is_directory=True)
                stack.callback(link.unlink)
                stack.callback(forget, *spare, url)

            def tab():
                context = spare.pop() if spare else stack.enter_context(new_context(browser))
                return Dashboard(context.new_page(), url)

            tab.server = server
            return tab

        yield start


@pytest.fixture
def app(serve):
    return serve()()
