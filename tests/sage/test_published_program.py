"""ragsage's published page, run with only the package name changed."""

import subprocess
import sys

import httpx

from sagewire import RawSource, Scope
from tests.outside import SHARED, needs_shared
from tests.processes import frames_of
from tests.wiring import quick_sage


def between(start, end):
    page = (SHARED / "spec" / "answer-stream.txt").read_text().replace("ragsage", "sagewire")
    return page[page.index(start) : page.index(end)]


@needs_shared
def test_the_program_prints_the_published_output():
    program = between("import asyncio", "$ python sse.py")
    published = between('event: token\ndata: {"', "Reading the stream")
    opening, closing = published.split("... one frame per fragment ...\n\n")
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)

    assert printed.startswith(opening)
    assert printed.endswith(closing)


@needs_shared
async def test_the_fastapi_route_works_on_ragsage(tmp_path):
    async with quick_sage(tmp_path / "store.db") as sage:
        names = {"sage": sage}
        exec(between("import asyncio", "async def main()"), names)
        exec(between("from fastapi import FastAPI", "Don't drain"), names)
        await sage.ingest(RawSource("leave.txt", names["DOC"]), Scope("acme"))
        transport = httpx.ASGITransport(names["app"])
        async with httpx.AsyncClient(transport=transport, base_url="http://app") as client:
            for tenant, outcome in (("acme", "answered"), ("globex", "not_found")):
                reply = await client.get("/ask", params={"question": "leave?", "tenant": tenant})
                assert frames_of(reply.text)[-1][1]["outcome"] == outcome
