"""FastAPI with aiohttp and no SDK: no retries, no tools, and no notice of a cut."""

import json
import os
from contextlib import asynccontextmanager

import aiohttp
from fastapi import FastAPI, Request
from fastapi.responses import StreamingResponse

URL = f"{os.environ['UPSTREAM']}/chat/completions"


@asynccontextmanager
async def lifespan(app):
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        yield {"session": session}


app = FastAPI(lifespan=lifespan)


@app.post("/api/chat")
async def chat(request: Request):
    body = await request.json()
    messages = [{"role": one["role"], "content": one["content"]} for one in body["messages"]]

    async def frames():
        asked = {"model": body["model"], "messages": messages, "stream": True}
        async with request.state.session.post(URL, json=asked) as response:
            async for line in response.content:
                if line.startswith(b"data: {"):
                    choices = json.loads(line[6:])["choices"]
                    if choices and (delta := choices[0]["delta"].get("content")):
                        yield f"data: {json.dumps({'type': 'text', 'delta': delta})}\n\n"
        yield 'data: {"type":"done"}\n\n'

    return StreamingResponse(frames(), media_type="text/event-stream")
