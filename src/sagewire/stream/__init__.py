"""The chat protocol: its events and messages, the `Provider` port, the guard, SSE in and out.

The guard, the fold and the SSE reader are synchronous and take a batch at a time, so that a
relay needs only one loop:

    async for batch in batches(provider, options):
        await send(encode(guard.feed(batch)))
"""

from sagewire.stream.client import ChatClient
from sagewire.stream.codec import from_json, to_json
from sagewire.stream.events import (
    ArtifactDelta,
    ArtifactDone,
    ArtifactStart,
    Ask,
    ComponentDelta,
    ComponentDone,
    ComponentStart,
    Done,
    Error,
    Start,
    StepDone,
    StepStart,
    StreamEvent,
    Text,
    ThinkingDelta,
    ThinkingDone,
    ThinkingStart,
    ToolCallDelta,
    ToolCallDone,
    ToolCallStart,
)
from sagewire.stream.folding import Fold, fold
from sagewire.stream.guard import Guard, elapsed_ms, guarded, new_id
from sagewire.stream.llm import ProviderLLM
from sagewire.stream.messages import (
    ArtifactPart,
    AskPart,
    ComponentPart,
    ImagePart,
    Message,
    Part,
    StepPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolResultPart,
    parse_messages,
)
from sagewire.stream.provider import BatchingProvider, Provider, StreamOptions, Tool, batches
from sagewire.stream.sse import HEARTBEAT, Frame, SSEReader, encode
from sagewire.stream.values import (
    AskConfig,
    AskOption,
    ChoiceAsk,
    Cited,
    ConfirmAsk,
    MultiChoiceAsk,
    PermissionAsk,
    Replay,
    TextAsk,
    TokenUsage,
)

__all__ = [
    "HEARTBEAT",
    "ArtifactDelta",
    "ArtifactDone",
    "ArtifactPart",
    "ArtifactStart",
    "Ask",
    "AskConfig",
    "AskOption",
    "AskPart",
    "BatchingProvider",
    "ChatClient",
    "ChoiceAsk",
    "Cited",
    "ComponentDelta",
    "ComponentDone",
    "ComponentPart",
    "ComponentStart",
    "ConfirmAsk",
    "Done",
    "Error",
    "Fold",
    "Frame",
    "Guard",
    "ImagePart",
    "Message",
    "MultiChoiceAsk",
    "Part",
    "PermissionAsk",
    "Provider",
    "ProviderLLM",
    "Replay",
    "SSEReader",
    "Start",
    "StepDone",
    "StepPart",
    "StepStart",
    "StreamEvent",
    "StreamOptions",
    "Text",
    "TextAsk",
    "TextPart",
    "ThinkingDelta",
    "ThinkingDone",
    "ThinkingPart",
    "ThinkingStart",
    "TokenUsage",
    "Tool",
    "ToolCallDelta",
    "ToolCallDone",
    "ToolCallPart",
    "ToolCallStart",
    "ToolResultPart",
    "batches",
    "elapsed_ms",
    "encode",
    "fold",
    "from_json",
    "guarded",
    "new_id",
    "parse_messages",
    "to_json",
]
