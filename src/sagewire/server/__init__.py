"""The HTTP interface, as an ASGI app."""

from sagewire.server.app import create_app, create_chat_app
from sagewire.server.chat import ChatEndpoint
from sagewire.server.service import Service
from sagewire.server.streaming import Pacing

__all__ = ["ChatEndpoint", "Pacing", "Service", "create_app", "create_chat_app"]
