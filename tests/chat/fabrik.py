"""A stand-in for Fabrik's browser client, with its habits and its faults."""

import json

import aiohttp

from tests.chat.live import user

TEXT = {"type": "string"}
ASK_FIELDS = {
    "permission": {"title": TEXT, "message": TEXT, "resource": TEXT},
    "text": {"title": TEXT},
    "confirm": {"title": TEXT, "message": TEXT},
    "choice": {"title": TEXT, "options": {"type": "array"}},
}


def spec(name, /, **fields):
    schema = {"type": "object", "properties": fields, "required": [*fields]}
    return {"name": name, "description": "", "parameters": schema}


class Fabrik:
    """`tools` pairs specs with functions. `answers` are what the user replies to each ask."""

    def __init__(self, url, *, tools=(), components=(), answers=()):
        self.url, self.answers = url, list(answers)
        self.functions = {tool["name"]: function for tool, function in tools}
        asks = [spec(f"__fabrik_ask_{kind}", **fields) for kind, fields in ASK_FIELDS.items()]
        self.specs = [*components, *(tool for tool, _ in tools), *asks]
        self.thread, self.requests, self.events, self.asked = [], [], [], []

    @property
    def text(self):
        """What the last assistant message shows."""
        return "".join(part.get("text", "") for part in self.thread[-1]["parts"])

    async def say(self, text):
        self.thread.append(user(text))
        messages = json.loads(json.dumps(self.thread))
        self._draw({"type": "start"})
        for _ in range(10):
            calls = {}
            for event in await self.request(messages):
                if event["type"] == "tool_call_start":
                    calls[event["id"]] = event
                elif event["type"] == "tool_call_done":
                    calls[event["id"]] |= event
                else:
                    self._draw(event)
            if not calls:
                return
            # The follow-up leaves out the assistant's turn. A call with no arguments throws.
            for call_id, call in calls.items():
                result = self._perform(call_id, call["toolName"], call["args"])
                result = result if isinstance(result, str) else json.dumps(result)
                messages = [*messages, user(f"[Tool result for {call_id}]: {result}")]

    async def request(self, messages):
        self.requests.append(messages)
        body = {"messages": messages, "tools": self.specs, "systemPrompt": ""}
        async with aiohttp.request("POST", self.url, json=body) as response:
            frames = [frame.strip() for frame in (await response.text()).split("\n\n")]
        events = [json.loads(frame[6:]) for frame in frames if frame.startswith("data: ")]
        self.events += events
        return events

    def _perform(self, call_id, name, arguments):
        if name.startswith("__fabrik_ask_"):
            return self._ask(call_id, name.removeprefix("__fabrik_ask_"), arguments)
        self._add(type="step", id=call_id, title=f"Calling {name}", stepStatus="done")
        try:
            return self.functions[name](**arguments)
        except Exception as error:
            return {"error": str(error)}

    def _ask(self, call_id, kind, arguments):
        config, response = {"type": kind, **arguments}, self.answers.pop(0)
        self.asked.append(config)
        self._add(type="ask", id=call_id, config=config, status="answered", response=response)
        if kind == "permission":
            # <Chat> answers with a boolean, which never equals "allow".
            return (
                f"The user {'ALLOWED' if response == 'allow' else 'DENIED'} {config['resource']}."
            )
        if kind == "confirm":
            return "The user confirmed. Proceed." if response else "The user cancelled."
        return f'The user {"selected" if kind == "choice" else "responded"}: "{response}"'

    def _draw(self, event):
        match event:
            case {"type": "start"}:
                self.thread.append({"role": "assistant", "parts": []})
            case {"type": "text", "delta": delta}:
                self._add(type="text", text=self._pop_text() + delta)
            case {"type": "step_start"}:
                self._add(type="step", id=event["id"], title=event["title"], stepStatus="done")
            case {"type": "component_start"}:
                self._add(**event | {"type": "component", "status": "streaming", "_rawJson": ""})
            case {"type": "component_done"}:
                (part,) = (one for one in self.thread[-1]["parts"] if one.get("id") == event["id"])
                part |= {"props": event["props"], "status": "done"}
            case {"type": "ask"}:
                raise AssertionError("Fabrik draws a bare ask, and never answers it")

    def _pop_text(self):
        parts = self.thread[-1]["parts"]
        return parts.pop()["text"] if parts and parts[-1]["type"] == "text" else ""

    def _add(self, **part):
        self.thread[-1]["parts"].append(part)
