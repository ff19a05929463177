"""The routes, on the real store with quick models."""

import httpx
import pytest

from sagewire import ModelError, Scope, StoreError
from sagewire.core.limits import MAX_FILE_BYTES
from sagewire.server import Service, create_app
from tests.processes import frames_of
from tests.wiring import Scripted, quick_sage

LEAVE = b"Employees accrue 20 days of paid leave per year."
FRIEND = "http://localhost:3000"


@pytest.fixture
def model():
    return Scripted("20 days", " of leave [1]")


@pytest.fixture
async def client(tmp_path, model):
    async with quick_sage(tmp_path / "store.db", model=model) as sage:
        service = Service(sage, Scope("default"))
        service.ready.set()
        transport = httpx.ASGITransport(create_app(service, allow_origins=[FRIEND]))
        async with httpx.AsyncClient(
            transport=transport, base_url="http://127.0.0.1:8000"
        ) as client:
            await upload(client, "leave.txt", LEAVE, team="hr", metadata='{"year": 2026}')
            yield client


async def upload(client, name, content, **fields):
    return await client.post("/api/documents", files={"file": (name, content)}, data=fields)


async def ask(client, **body):
    return frames_of((await client.post("/api/ask", json={"question": "leave?", **body})).text)


async def test_an_answer_is_tokens_citations_usage_and_one_completion(client):
    frames = await ask(client)

    assert [name for name, _ in frames] == ["token", "token", "citation", "usage", "complete"]
    assert frames[-1][1] == {
        "outcome": "answered",
        "grounded": True,
        "text": "20 days of leave [1]",
        "unsupported": [],
    }
    cited = frames[2][1]
    page = (await client.get(f"/api/documents/{cited['document_id']}/pages/{cited['page']}")).json()
    assert page["text"][cited["start"] : cited["end"]] == cited["quote"] == LEAVE.decode()


@pytest.mark.parametrize(
    ("failure", "code"),
    [
        (ModelError("The reply was cut short.", code="cut"), "cut"),
        (StoreError("/secret/store.db is full"), "unavailable"),
        (RuntimeError("secret"), "internal"),
    ],
)
async def test_a_failure_mid_answer_ends_in_one_safe_error(client, model, failure, code):
    model.fragments = ("20 days", failure)
    (first, _), (last, error) = await ask(client)

    assert (first, last, error["code"]) == ("token", "error", code)
    assert "secret" not in error["message"]


async def test_filters_and_history_reach_the_engine(client, model):
    assert (await ask(client, filters={"metadata": {"year": [2026]}}))[-1][1]["grounded"]
    assert (await ask(client, filters={"document_ids": []}))[-1][1]["outcome"] == "not_found"
    await ask(client, history=[{"question": "An earlier question", "answer": "Yes."}])
    assert any("An earlier question" in prompt for prompt in model.prompts)


async def test_an_event_source_is_told_not_to_ask_again(client, model):
    first = await client.get("/api/ask", params={"question": "leave?"})
    last_id = first.text.rpartition("\nid: ")[2].strip()
    again = await client.get(first.url, headers={"Last-Event-ID": last_id})

    assert frames_of(first.text)[-1][0] == "complete"
    assert (again.status_code, len(model.prompts)) == (204, 1)


async def test_documents_are_uploaded_listed_searched_and_deleted(client):
    created = await upload(client, "C:\\Users\\me\\pay.md", b"Pay comes monthly.", team="finance")
    assert (created.status_code, created.json()["source"]) == (201, "pay.md")
    listed = (await client.get("/api/documents")).json()
    assert [(one["source"], one["pages"], one["chunks"], one["metadata"]) for one in listed] == [
        ("leave.txt", 1, 1, {"team": "hr", "year": 2026}),
        ("pay.md", 1, 1, {"team": "finance"}),
    ]

    async def best():
        found = await client.post("/api/search", json={"query": "pay", "k": 1})
        return [result["text"] for result in found.json()["results"]]

    assert await best() == ["Pay comes monthly."]
    url = f"/api/documents/{created.json()['id']}"
    assert [(await client.delete(url)).status_code for _ in range(2)] == [204, 404]
    assert await best() == [LEAVE.decode()]


@pytest.mark.parametrize(
    ("path", "sent", "status", "cause"),
    [
        ("ask", {"content": b"{"}, 400, "not valid JSON"),
        ("ask", {"content": b"\xff"}, 400, "not valid JSON"),
        ("ask", {"content": b"[" * 100_000}, 400, "not valid JSON"),
        ("ask", {"content": b" " * 5_000_000}, 413, "4 MiB"),
        ("ask", {"json": {"question": " "}}, 400, "empty"),
        ("ask", {"json": {"question": 1}}, 400, "question"),
        ("ask", {"json": {"question": "a" * 9000}}, 413, "8,000"),
        ("ask", {"json": {"question": "a", "filter": {}}}, 400, "filter"),
        ("ask", {"json": {"question": "a", "filters": {"team": "hr"}}}, 400, "Unknown filter"),
        ("ask", {"json": {"question": "a", "filters": {"self": 1}}}, 400, "Unknown filter"),
        ("ask", {"json": {"question": "a", "history": ["hi"]}}, 400, "history"),
        ("search", {"json": {"query": "a", "k": 0}}, 400, "k"),
        ("search", {"json": {"query": "a", "filters": {"document_ids": "x"}}}, 400, "list"),
        ("documents", {"json": {}}, 400, "'file'"),
        ("documents", {"files": {"file": ("a.pdf", b"junk")}}, 422, "a.pdf"),
        ("documents", {"files": {"file": ("a.exe", b"MZ")}}, 415, "a.exe"),
        ("documents", {"headers": {"content-length": str(2 * MAX_FILE_BYTES)}}, 413, "MiB"),
        ("nothing", {}, 404, "Not Found"),
    ],
)
async def test_a_bad_request_gets_a_json_error_that_names_the_cause(
    client, path, sent, status, cause
):
    response = await client.post(f"/api/{path}", **sent)
    assert (response.status_code, cause in response.json()["error"]) == (status, True), (
        response.text
    )


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "evil.example"}, 403),
        ({"Host": "localhost.evil.example:8000"}, 403),
        ({"Origin": "https://evil.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:9999"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "[::1]:8000"}, 200),
        ({"Origin": "http://127.0.0.1:8000", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": FRIEND, "Sec-Fetch-Site": "cross-site"}, 200),
    ],
)
async def test_other_sites_are_refused_unless_allowed(client, model, headers, status):
    for url in ("/api/ask?question=leave", "/api/documents"):
        response = await client.get(url, headers=headers)
        assert response.status_code == status
    assert bool(model.prompts) == (status == 200)
    assert ("access-control-allow-origin" in response.headers) == (headers.get("Origin") == FRIEND)
