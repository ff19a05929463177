"""Server tools: typed functions that a model may call, each shown to the user as a step."""

import asyncio
import contextvars
import inspect
import logging
import time
from collections.abc import AsyncGenerator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from sagewire.chat.request import checked_tool_name
from sagewire.chat.schemas import Json, Schema, TypedSchema
from sagewire.core.errors import InvalidInput, SagewireError
from sagewire.core.scope import Scope
from sagewire.stream import StepDone, Tool, ToolCallPart, ToolResultPart, elapsed_ms

log = logging.getLogger("sagewire.chat")

MAX_RESULT_CHARS = 200_000

# Not the loop's own few threads, which one slow tool could take from everything else.
_THREADS = ThreadPoolExecutor(64, "sagewire-tool")


class ToolError(SagewireError):
    """Raise this from a tool to tell the model why it failed. The model may repeat the words."""


@dataclass(frozen=True, slots=True)
class ServerTool:
    """Make one with `tool`. `call` takes what the schema parsed, and the run's scope."""

    spec: Tool
    schema: Schema
    call: Callable[[Any, Scope], Any]
    title: str
    needs_approval: bool = False
    timeout: float = 30


def tool(
    function: Callable[..., Any],
    *,
    name: str | None = None,
    description: str | None = None,
    title: str | None = None,
    needs_approval: bool = False,
    timeout: float = 30,
) -> ServerTool:
    """A tool from a function, sync or async. Its signature and docstring describe it.

    A parameter of type `Scope` is hidden from the model, and receives the run's scope.
    """
    import pydantic

    name = checked_tool_name(name or getattr(function, "__name__", repr(function)))
    inner = function.func if isinstance(function, partial) else function
    annotated = inner if inspect.isroutine(inner) else type(inner).__call__
    hints = get_type_hints(annotated, include_extras=True)
    bound = function.keywords if isinstance(function, partial) else {}
    fields: dict[str, Any] = {}
    scopes: list[str] = []
    for one in inspect.signature(function).parameters.values():
        hint = hints.get(one.name, one.annotation)
        if one.name in bound:
            continue
        if hint is one.empty or one.kind not in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY):
            raise InvalidInput(f"The tool {name} needs {one.name} to be a named, typed parameter.")
        if _is_scope(hint):
            scopes.append(one.name)
            continue
        # The prefix lets a parameter have a name that Pydantic keeps for itself, such as `json`.
        default = ... if one.default is one.empty else one.default
        fields[f"p_{one.name}"] = (Annotated[hint, pydantic.Field(alias=one.name)], default)
    config = pydantic.ConfigDict(extra="forbid", arbitrary_types_allowed=True)
    schema = TypedSchema(pydantic.create_model(name, __config__=config, **fields))

    async def call(parsed: Any, scope: Scope) -> Any:
        arguments: Json = {key.removeprefix("p_"): value for key, value in parsed}
        work = partial(function, **arguments, **dict.fromkeys(scopes, scope))
        if inspect.iscoroutinefunction(function):
            return await work()
        loop, context = asyncio.get_running_loop(), contextvars.copy_context()
        result = await loop.run_in_executor(_THREADS, context.run, work)
        return await result if inspect.isawaitable(result) else result

    spec = Tool(name, description or inspect.getdoc(inner) or "", schema.json)
    title = title or name.replace("_", " ").strip().capitalize()
    return ServerTool(spec, schema, call, title, needs_approval, timeout)


def _is_scope(hint: object) -> bool:
    """However it is spelt: a model that filled it in could name any namespace."""
    wrapped = get_args(hint) if get_origin(hint) in (Annotated, Union, UnionType) else ()
    return hint is Scope or any(map(_is_scope, wrapped))


@dataclass(frozen=True, slots=True)
class Job:
    """A call whose arguments have passed the tool's schema."""

    tool: ServerTool
    call: ToolCallPart
    parsed: Any
    step_id: str


def result_of(call: ToolCallPart, content: str, *, failed: bool = False) -> ToolResultPart:
    return ToolResultPart(call.id, call.tool_name, content, failed)


async def run_together(
    jobs: Sequence[Job], scope: Scope
) -> AsyncGenerator[tuple[StepDone, ToolResultPart], None]:
    """Yield each job's end as it comes. Closing this cancels the jobs that are left."""
    tasks = [asyncio.create_task(_run(job, scope)) for job in jobs]
    try:
        for next_done in asyncio.as_completed(tasks):
            yield await next_done
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _run(job: Job, scope: Scope) -> tuple[StepDone, ToolResultPart]:
    since, failed, deadline = time.monotonic(), True, asyncio.timeout(job.tool.timeout)
    try:
        async with deadline:
            content, failed = _as_text(await job.tool.call(job.parsed, scope)), False
    except ToolError as error:
        content = str(error)
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        # An exception's text can hold a secret, and a model repeats whatever it is told.
        log.error("The tool %s failed", job.call.tool_name, exc_info=error)
        late = f"It timed out after {job.tool.timeout:g} seconds."
        content = late if deadline.expired() else f"It raised {type(error).__name__}."
    done = StepDone(job.step_id, "failed" if failed else "done", elapsed_ms(since))
    return done, result_of(job.call, content, failed=failed)


def _as_text(result: object) -> str:
    if not isinstance(result, str):
        from pydantic_core import PydanticSerializationError, to_json

        try:
            result = to_json(result, inf_nan_mode="null").decode()
        except PydanticSerializationError as error:
            # The work is done. A model that heard of a failure would have it done again.
            log.error("A tool's result is not JSON: %s", error)
            return "It succeeded, but its result cannot be shown."
    if len(result) > MAX_RESULT_CHARS:
        return f"{result[:MAX_RESULT_CHARS]}\n[Cut short: it has {len(result):,} characters.]"
    return result
