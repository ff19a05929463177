"""`/api/documents`: list, upload, delete and read a page; and `/api/sync`."""

from dataclasses import asdict, replace
from pathlib import PureWindowsPath
from typing import Any

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from sagewire.core.documents import RawSource
from sagewire.core.errors import InvalidInput, TooLarge, UnreadableDocument
from sagewire.core.limits import MAX_FILE_BYTES, MIB
from sagewire.sage.reports import document_json, page_json
from sagewire.server.bodies import limited, parse_json
from sagewire.server.failures import json_response
from sagewire.server.service import service_of


async def list_or_upload(request: Request) -> Response:
    service = service_of(request)
    if request.method != "POST":
        documents = await service.sage.documents(service.scope)
        return json_response([document_json(document) for document in documents])
    async with limited(request, MAX_FILE_BYTES + MIB).form(max_files=1) as form:
        source = await _source(form)
    try:
        result = await service.sage.ingest(source, service.scope)
    except (UnreadableDocument, TooLarge) as error:
        raise type(error)(f"{source.name}: {error}") from error
    notes = {"deduplicated": result.deduplicated, "warnings": result.warnings}
    shown = result.document
    if result.deduplicated:
        for stored in await service.sage.documents(service.filtered({"document_ids": [shown.id]})):
            shown = replace(shown, pages=stored.pages, chunks=stored.chunks)
    return json_response(document_json(shown) | notes, 201)


async def sync_status(request: Request) -> Response:
    status = service_of(request).sync
    progress = {"state": status.state, "done": status.done, "total": status.total}
    return json_response(progress | asdict(status.report))


async def delete(request: Request) -> Response:
    service = service_of(request)
    if not await service.sage.delete_document(service.scope, request.path_params["id"]):
        raise HTTPException(404, "There is no document with that id.")
    return Response(status_code=204)


async def page(request: Request) -> Response:
    service, wanted = service_of(request), request.path_params
    found = await service.sage.page(service.scope, wanted["id"], wanted["number"])
    if found is None:
        raise HTTPException(404, "There is no such document, or it has no such page.")
    return json_response(page_json(found))


async def _source(form: FormData) -> RawSource:
    """`group` may repeat, `metadata` is a JSON object, and any other field is one metadata key."""
    file = form.get("file")
    if not isinstance(file, UploadFile) or not file.filename:
        raise InvalidInput("Send the document as multipart form data, in a field named 'file'.")
    metadata: dict[str, Any] = {}
    groups: list[str] = []
    for key in form.keys() - {"file"}:
        values = [value for value in form.getlist(key) if isinstance(value, str)]
        if key in ("group", "groups"):
            groups += values
        elif key == "metadata":
            for value in values:
                metadata |= parse_json(value, dict[str, Any], "The metadata field")
        else:
            metadata[key] = values[0] if len(values) == 1 else values
    name = PureWindowsPath(file.filename).name or file.filename
    return RawSource(name, await file.read(), None, file.content_type, metadata, groups)
