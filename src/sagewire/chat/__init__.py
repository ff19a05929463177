"""A chat over any provider: tools, approval, components, artifacts, asks and documents."""

from sagewire.chat.catalog import CARD, CHART, SOURCES, TABLE
from sagewire.chat.chat import Chat
from sagewire.chat.components import Component
from sagewire.chat.documents import Documents
from sagewire.chat.pauses import Pauses
from sagewire.chat.request import parse_request
from sagewire.chat.tools import ServerTool, ToolError, tool

__all__ = [
    "CARD",
    "CHART",
    "SOURCES",
    "TABLE",
    "Chat",
    "Component",
    "Documents",
    "Pauses",
    "ServerTool",
    "ToolError",
    "parse_request",
    "tool",
]
