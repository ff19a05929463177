"""FastAPI with a pydantic-ai agent, behind its adapter for the Vercel AI SDK's protocol."""

import json
import os
from functools import cache

from fastapi import FastAPI, Request
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.ui.vercel_ai import VercelAIAdapter

app = FastAPI()


@cache
def agent(name):
    return Agent(OpenAIChatModel(name, provider=OpenAIProvider(base_url=os.environ["UPSTREAM"])))


@app.post("/api/chat")
async def chat(request: Request):
    body = await request.json()
    for message in body["messages"]:
        del message["content"]  # The load client sends it for the others, and this one refuses it.
    run_input = VercelAIAdapter.build_run_input(json.dumps(body).encode())
    adapter = VercelAIAdapter(agent(body["model"]), run_input)
    return adapter.streaming_response(adapter.run_stream())
