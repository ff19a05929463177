"""The HTTP interface, as an ASGI app."""

from sagewire.server.app import create_app
from sagewire.server.service import Service
from sagewire.server.streaming import Pacing

__all__ = ["Pacing", "Service", "create_app"]
