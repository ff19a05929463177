"""Keeps other web sites from using a server that trusts whoever can reach it."""

import ipaddress
import re
from collections.abc import Collection
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from sagewire.server.failures import json_response


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class SameSiteOnly:
    app: ASGIApp
    allowed_origins: Collection[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reason = scope["type"] == "http" and self._refusal(Headers(scope=scope), scope["scheme"])
        app = json_response({"error": reason}, 403) if reason else self.app
        await app(scope, receive, send)

    def _refusal(self, headers: Headers, scheme: str) -> str | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        # A site can point its own name at 127.0.0.1, but it cannot make a browser lie about it.
        if not is_loopback(re.sub(r":\d+$", "", host)):
            return "This server answers only to localhost and loopback addresses."
        if origin in self.allowed_origins:
            return None
        # An <img> sends no Origin, and another port of localhost counts as "same-site".
        is_own = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        if is_own and origin in (None, f"{scheme}://{host}"):
            return None
        return "Requests from other sites are refused. To allow one, serve with --allow-origin."
