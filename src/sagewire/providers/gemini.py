"""Google's Gemini API."""

import mimetypes
import re
from collections.abc import Iterator, Set
from typing import Any, ClassVar, Unpack
from urllib.parse import quote

import msgspec

from sagewire.providers.endpoint import Endpoint, find_key, join
from sagewire.providers.failures import Failure, reported
from sagewire.providers.history import Conversation, Turn, inline_image, state_of
from sagewire.providers.hosted import HostedProvider, Json, Settings
from sagewire.providers.reply import Reply
from sagewire.stream import (
    ImagePart,
    Replay,
    StreamOptions,
    TextPart,
    TokenUsage,
    ToolCallPart,
    ToolResultPart,
    to_json,
)
from sagewire.stream.codec import decode

FOREIGN_SIGNATURE = "skip_thought_signature_validator"
"""What Gemini accepts on a call that it did not sign itself."""

_OWNER = "gemini"
_NO_THOUGHTS = "no thought summaries"
_FILTERED = re.compile("SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII|MODEL_ARMOR")


class Gemini(HostedProvider):
    """Asks to see the thinking that the model does anyway, and leaves its budget alone."""

    CONCESSIONS: ClassVar = {_NO_THOUGHTS: re.compile("(?i)thinking|include_?thoughts")}

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        key = find_key(api_key, ["GEMINI_API_KEY", "GOOGLE_API_KEY"])
        method = f"models/{quote(model.removeprefix('models/'), '')}:streamGenerateContent?alt=sse"
        url = join(
            base_url or "https://generativelanguage.googleapis.com", method, version="v1beta"
        )
        super().__init__(f"gemini:{model}", Endpoint(url, {"x-goog-api-key": key}, key), **settings)

    def _reply(self) -> Reply:
        return _Reply()

    def _request(self, chat: Conversation, options: StreamOptions, conceded: Set[str]) -> Json:
        own_ids = {
            call.id: state["id"]
            for turn in chat.turns
            for call in turn.all(ToolCallPart)
            if (state := state_of(call, _OWNER)) and state["id"]
        }
        config: Json = {}
        request: Json = {
            "contents": [
                {"role": "model" if turn.by_model else "user", "parts": list(_parts(turn, own_ids))}
                for turn in chat.turns
            ],
            "generationConfig": config,
        }
        if chat.system:
            request["systemInstruction"] = {"parts": [{"text": chat.system}]}
        if _NO_THOUGHTS not in conceded:
            config["thinkingConfig"] = {"includeThoughts": True}
        if options.max_tokens:
            config["maxOutputTokens"] = options.max_tokens
        if options.tools:
            # `parameters` takes only a subset of OpenAPI, without $ref or additionalProperties.
            functions = [
                {"name": t.name, "description": t.description, "parametersJsonSchema": t.parameters}
                for t in options.tools
            ]
            request["tools"] = [{"functionDeclarations": functions}]
            if options.tool_choice == "none":
                request["toolConfig"] = {"functionCallingConfig": {"mode": "NONE"}}
        return request


def _parts(turn: Turn, own_ids: dict[str, str]) -> Iterator[Json]:
    first_call = next(iter(turn.all(ToolCallPart)), None)
    for part in turn.parts:
        match part:
            case TextPart() if signature := state_of(part, _OWNER):
                yield {"text": part.text, "thoughtSignature": signature}
            case TextPart() if part.text:
                yield {"text": part.text}
            case ImagePart() if inline := inline_image(part):
                yield {"inlineData": {"mimeType": inline[0], "data": inline[1]}}
            case ImagePart():
                kind = mimetypes.guess_type(part.url.partition("?")[0])[0] or "image/jpeg"
                yield {"fileData": {"mimeType": kind, "fileUri": part.url}}
            case ToolCallPart():
                call = _present(name=part.tool_name, args=part.args, id=own_ids.get(part.id))
                stand_in = FOREIGN_SIGNATURE if part is first_call else None
                state = state_of(part, _OWNER) or {"signature": stand_in}
                yield _present(functionCall=call, thoughtSignature=state["signature"])
            case ToolResultPart():
                response = {"error" if part.failed else "output": part.content}
                result = _present(name=part.tool_name, response=response, id=own_ids.get(part.id))
                yield {"functionResponse": result}


def _present(**fields: object) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


class _Wire(msgspec.Struct, rename="camel", frozen=True, gc=False):
    pass


class _Call(_Wire, frozen=True):
    name: str
    args: Json | None = None
    id: str | None = None


class _Part(_Wire, frozen=True):
    text: str | None = None
    thought: bool | None = None
    thought_signature: str | None = None
    function_call: _Call | None = None


class _Content(_Wire, frozen=True):
    parts: tuple[_Part, ...] = ()


class _Candidate(_Wire, frozen=True):
    content: _Content = _Content()
    finish_reason: str | None = None


class _Feedback(_Wire, frozen=True):
    block_reason: str | None = None


class _Usage(_Wire, frozen=True):
    prompt_token_count: int = 0
    tool_use_prompt_token_count: int = 0
    cached_content_token_count: int = 0
    candidates_token_count: int = 0
    thoughts_token_count: int = 0


class _Response(_Wire, frozen=True):
    candidates: tuple[_Candidate, ...] = ()
    prompt_feedback: _Feedback = _Feedback()
    usage_metadata: _Usage = _Usage()
    error: Any = None


_RESPONSE = msgspec.json.Decoder(_Response)


class _Reply(Reply):
    def __init__(self) -> None:
        super().__init__()
        self._text_state: Replay | None = None

    def read(self, data: bytes) -> None:
        response = decode(_RESPONSE, data)
        if response.error:
            raise reported(data)
        if reason := response.prompt_feedback.block_reason:
            raise _blocked("prompt", reason)
        if (usage := response.usage_metadata) != _Usage():
            self.usage = TokenUsage(
                usage.prompt_token_count + usage.tool_use_prompt_token_count,
                usage.candidates_token_count + usage.thoughts_token_count,
                usage.cached_content_token_count,
                usage.thoughts_token_count,
            )
        for candidate in response.candidates[:1]:
            for part in candidate.content.parts:
                self._read_part(part)
            if candidate.finish_reason:
                self._stop(candidate.finish_reason)

    def finish(self, replay: Replay | None = None) -> None:
        super().finish(self._text_state)

    def _read_part(self, part: _Part) -> None:
        if function := part.function_call:
            call = self.begin_call(function.id, function.name)
            self.extend_call(call, to_json(function.args or {}).decode())
            state = {"id": function.id, "signature": part.thought_signature}
            self.end_call(call, Replay(_OWNER, state))
            return
        if part.text:
            (self.think if part.thought else self.say)(part.text)
        if part.thought_signature:
            self._text_state = Replay(_OWNER, part.thought_signature)

    def _stop(self, reason: str) -> None:
        if _FILTERED.search(reason):
            raise _blocked("reply", reason)
        if reason not in ("STOP", "FINISH_REASON_UNSPECIFIED"):
            code = "token_limit" if reason == "MAX_TOKENS" else "provider_error"
            raise Failure(code, f"finishReason is {reason}")
        self.whole = reason == "STOP"


def _blocked(what: str, reason: str) -> Failure:
    # Only a word of the documented shape is repeated to a client.
    word = reason if re.fullmatch("[A-Z_]{1,32}", reason) else "OTHER"
    return Failure("blocked", message=f"The model's service blocked the {what} ({word}).")
