"""FastAPI with the openai SDK, on its aiohttp transport."""

import json
import os
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request
from fastapi.responses import StreamingResponse
from openai import AsyncOpenAI, DefaultAioHttpClient


@asynccontextmanager
async def lifespan(app):
    transport = DefaultAioHttpClient()
    async with AsyncOpenAI(base_url=os.environ["UPSTREAM"], http_client=transport) as client:
        yield {"client": client}


app = FastAPI(lifespan=lifespan)


@app.post("/api/chat")
async def chat(request: Request):
    body = await request.json()
    messages = [{"role": one["role"], "content": one["content"]} for one in body["messages"]]

    async def frames():
        create = request.state.client.chat.completions.create
        async with await create(model=body["model"], messages=messages, stream=True) as chunks:
            async for chunk in chunks:
                if chunk.choices and (delta := chunk.choices[0].delta.content):
                    yield f"data: {json.dumps({'type': 'text', 'delta': delta})}\n\n"
        yield 'data: {"type":"done"}\n\n'

    return StreamingResponse(frames(), media_type="text/event-stream")
