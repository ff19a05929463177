"""FastAPI with LangChain's ChatOpenAI."""

import json
import os
from functools import cache

from fastapi import FastAPI, Request
from fastapi.responses import StreamingResponse
from langchain_openai import ChatOpenAI

app = FastAPI()


@cache
def model(name):
    return ChatOpenAI(model=name, base_url=os.environ["UPSTREAM"])


@app.post("/api/chat")
async def chat(request: Request):
    body = await request.json()
    messages = [(one["role"], one["content"]) for one in body["messages"]]

    async def frames():
        async for chunk in model(body["model"]).astream(messages):
            if chunk.content:
                yield f"data: {json.dumps({'type': 'text', 'delta': chunk.content})}\n\n"
        yield 'data: {"type":"done"}\n\n'

    return StreamingResponse(frames(), media_type="text/event-stream")
