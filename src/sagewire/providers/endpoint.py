"""Where a service is, and the key that opens it."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qs, urlsplit

from sagewire.core.errors import InvalidInput, ModelUnavailable

_KEY_VARIABLES = {
    "api.deepseek.com": "DEEPSEEK_API_KEY",
    "api.groq.com": "GROQ_API_KEY",
    "api.mistral.ai": "MISTRAL_API_KEY",
    "openrouter.ai": "OPENROUTER_API_KEY",
}
_AZURE_HOSTS = (".azure.com", ".azure.us", ".azure.cn")
OPENAI_URL = "https://api.openai.com/v1"


@dataclass(frozen=True, slots=True, repr=False)
class Endpoint:
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    key: str = ""

    def __post_init__(self) -> None:
        if "Authorization" in self.headers and urlsplit(self.url).username is not None:
            raise InvalidInput("The base URL has a user name and a key is set too. Use one only.")


def find_key(given: str | None, variables: Sequence[str], *, required: bool = True) -> str:
    """The key that was given, or else the first of `variables` that is set."""
    keys = [given] if given is not None else [os.environ.get(name, "") for name in variables]
    key = next(filter(None, map(str.strip, keys)), "")
    if required and not key:
        raise ModelUnavailable(f"This model needs an API key. Set {' or '.join(variables)}.")
    if not (key.isascii() and key.isprintable()):
        raise ModelUnavailable(f"The key in {variables[0]} has characters that no key has.")
    return key


def bearer(url: str, key: str) -> Endpoint:
    return Endpoint(url, {"Authorization": f"Bearer {key}"} if key else {}, key)


def join(base_url: str, path: str, *, version: str = "") -> str:
    """Add `path` to a base URL, and `version` before it if the URL ends in none. A query stays."""
    base = _split(base_url)
    path, _, query = path.partition("?")
    root = base.path.rstrip("/").removesuffix(f"/{path}")
    if version and not re.search(r"/v\d\w*$", root):
        root += f"/{version}"
    query = "&".join(filter(None, (base.query, query)))
    return base._replace(path=f"{root}/{path}", query=query, fragment="").geturl()


def openai_endpoint(base_url: str | None, path: str, api_key: str | None) -> Endpoint:
    """OpenAI itself, which needs a key, or a server that imitates it, which may not."""
    url = join(base_url or OPENAI_URL, path)
    parts = urlsplit(url)
    host = str(parts.hostname)
    if host.endswith(_AZURE_HOSTS) or "api-version" in parse_qs(parts.query):
        key = find_key(api_key, ["AZURE_OPENAI_API_KEY", "OPENAI_API_KEY"])
        return Endpoint(url, {"api-key": key}, key)
    variables = [*filter(None, [_KEY_VARIABLES.get(host)]), "OPENAI_API_KEY"]
    required = host in _KEY_VARIABLES or url.startswith(OPENAI_URL)
    return bearer(url, find_key(api_key, variables, required=required))


def _split(base_url: str) -> SplitResult:
    try:
        base = urlsplit(base_url)
        if base.scheme in ("http", "https") and base.hostname and base.port != 0:
            return base
    except ValueError:
        pass
    raise InvalidInput("A base URL looks like http://localhost:8080/v1 or https://host/path.")
