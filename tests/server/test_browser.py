"""What a real browser does with the server."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.async_api import async_playwright

from tests.processes import SAMPLES, serving

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")

# Like a careless page, this never calls close().
LISTEN = """url => new Promise(done => {
    const source = new EventSource(url), completions = [];
    source.addEventListener("complete", event => completions.push(JSON.parse(event.data).text));
    source.onerror = () => {
        if (source.readyState === EventSource.CLOSED || completions.length > 1) done(completions);
    };
})"""


@pytest.fixture
def site_port(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever).start()
        yield site.server_port
        site.shutdown()


@pytest.fixture
async def page():
    async with async_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)
        yield await browser.new_page()
        await browser.close()


async def test_an_event_source_asks_once_and_another_site_cannot_ask(tmp_path, site_port, page):
    friend, stranger = f"http://127.0.0.1:{site_port}", f"http://localhost:{site_port}"
    with serving(SAMPLES, "--allow-origin", friend, cwd=tmp_path) as client:
        url = str(client.base_url.join("/api/ask?question=Where+is+the+assembly+point"))
        await page.goto(friend)
        (text,) = await page.evaluate(LISTEN, url)
        assert "fountain" in text

        await page.goto(stranger)
        assert await page.evaluate(LISTEN, url) == []
        await page.set_content(f'<a href="{url}">Ask</a>')
        async with page.expect_response(url) as visit:
            await page.click("a")
        assert (await visit.value).status == 403
