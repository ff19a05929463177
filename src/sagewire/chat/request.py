"""The body of a chat request, and its limits."""

import re
from typing import Annotated, Any

import msgspec

from sagewire.core.errors import InvalidInput, TooLarge
from sagewire.core.limits import MIB
from sagewire.stream import StreamOptions, Tool, from_json, parse_messages, to_json

MAX_BODY_BYTES = 32 * MIB
MAX_SEPARATORS = 1_000_000
MAX_TOOLS = 120
MAX_TOOLS_BYTES = MIB

_TOOL_NAME = re.compile(r"[\w-]{1,64}", re.ASCII)


class _Body(msgspec.Struct, rename="camel"):
    messages: Annotated[list[Any], msgspec.Meta(min_length=1)]
    system_prompt: str | None = None
    tools: Annotated[list[Tool], msgspec.Meta(max_length=MAX_TOOLS)] | None = None


def parse_request(body: bytes) -> StreamOptions:
    """Read `{messages, systemPrompt?, tools?}`, or raise `InvalidInput`. Other keys are ignored."""
    # The byte limit leaves room for images. Spent on `{}` instead, it would decode to gigabytes.
    if sum(map(body.count, b"{[,")) > MAX_SEPARATORS:
        raise TooLarge(f"The body has more than {MAX_SEPARATORS:,} commas and opening brackets.")
    try:
        request = msgspec.convert(from_json(body), _Body)
        tools = request.tools or ()
        tools_bytes = len(to_json(tools))
    except (msgspec.ValidationError, UnicodeEncodeError, RecursionError) as error:
        raise InvalidInput(f"The body has the wrong shape: {error!s:.200}.") from None
    except ValueError as error:
        raise InvalidInput(f"The body is not valid JSON: {error!s:.200}.") from None
    if tools_bytes > MAX_TOOLS_BYTES:
        raise TooLarge(f"The tools are larger than the limit of {MAX_TOOLS_BYTES // MIB} MiB.")
    for tool in tools:
        checked_tool_name(tool.name)
    return StreamOptions(parse_messages(request.messages), request.system_prompt or "", tools)


def checked_tool_name(name: str) -> str:
    """Return `name` if every model's service accepts it."""
    if not _TOOL_NAME.fullmatch(name):
        raise InvalidInput(
            f"{name!r:.80} cannot name a tool. Use 1 to 64 letters, digits, '_' and '-'."
        )
    return name
