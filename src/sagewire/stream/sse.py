"""Server-sent events: writing the protocol's frames, and reading anybody's."""

from codecs import BOM_UTF8
from collections.abc import Iterable

import msgspec

from sagewire.core.errors import ModelError
from sagewire.core.limits import MIB
from sagewire.stream.codec import to_json
from sagewire.stream.events import StreamEvent, Text
from sagewire.stream.values import without_replay

HEARTBEAT = b": ping\n\n"
MAX_FRAME_BYTES = 16 * MIB
_MAX_STRAY_BYTES = 1 << 16
_LF, _CR = b"\n\r"


def encode(events: Iterable[StreamEvent]) -> bytes:
    """One `data: {json}` frame for each event. Replay state is left out."""
    pieces: list[bytes] = []
    for event in events:
        payload = to_json(event if type(event) is Text else without_replay(event))
        pieces += (b"data: ", payload, b"\n\n")
    frames = b"".join(pieces)
    if frames.isascii():
        return frames
    # Many clients split lines with functions that also break at these three.
    return (
        frames.replace(b"\xe2\x80\xa8", rb"\u2028")
        .replace(b"\xe2\x80\xa9", rb"\u2029")
        .replace(b"\xc2\x85", rb"\u0085")
    )


class Frame(msgspec.Struct, frozen=True, gc=False):
    data: bytes
    event: str = "message"


class SSEReader:
    """Takes a body in pieces cut anywhere, and returns each frame as soon as it is complete."""

    __slots__ = ("_after_cr", "_data", "_event", "_first", "_idle", "_limit", "_line", "_stray")

    def __init__(self, max_frame_bytes: int = MAX_FRAME_BYTES) -> None:
        self._limit = max_frame_bytes
        self._line = bytearray()
        self._data = bytearray()
        self._stray = bytearray()
        self._event = b""
        self._first = True
        self._after_cr = False
        self._idle = False

    def feed(self, piece: bytes) -> list[Frame]:
        """Raises `ModelError` once a line or a frame is longer than the limit."""
        # Nearly every read of a live stream is exactly one frame of one line.
        if (
            self._idle
            and piece[:6] == b"data: "
            and piece.find(_LF) == len(piece) - 2 <= self._limit
            and piece[-1] == _LF
            and _CR not in piece
        ):
            return [Frame(piece[6:-2])]
        return self._feed_lines(piece) if piece else []

    @property
    def stray(self) -> bytes:
        """The start of whatever was not SSE, which is how some services report a failure."""
        return bytes(self._stray + self._line[:_MAX_STRAY_BYTES])

    def _feed_lines(self, piece: bytes) -> list[Frame]:
        # Unlike str.splitlines, this breaks at CR, LF and CRLF only.
        lines = piece.splitlines()
        unfinished = b"" if piece[-1] in (_LF, _CR) else lines.pop()
        if self._after_cr and piece[0] == _LF:
            del lines[0]
        self._after_cr = piece[-1] == _CR
        if lines and self._line:
            lines[0] = bytes(self._line) + lines[0]
            self._line.clear()
        if lines and self._first:
            lines[0], self._first = lines[0].removeprefix(BOM_UTF8), False
        self._line += unfinished
        frames = []
        for line in lines:
            if line:
                self._read_field(line)
                continue
            if self._data:
                name = self._event.decode(errors="replace") or "message"
                frames.append(Frame(bytes(self._data[:-1]), name))
                self._data.clear()
            self._event = b""
        self._check_size(len(self._line))
        self._idle = not (self._line or self._data or self._event or self._after_cr or self._first)
        return frames

    def _read_field(self, line: bytes) -> None:
        name, _, value = line.partition(b":")
        if name == b"data":
            self._data += value.removeprefix(b" ")
            self._data.append(_LF)
        elif name == b"event":
            self._event = value.removeprefix(b" ")
        elif name not in (b"", b"id", b"retry") and len(self._stray) < _MAX_STRAY_BYTES:
            self._stray += line[:_MAX_STRAY_BYTES] + b"\n"
        self._check_size(max(len(line), len(self._data)))

    def _check_size(self, size: int) -> None:
        if size > self._limit:
            raise ModelError(
                f"The stream has a frame of more than {self._limit:,} bytes.", code="invalid_reply"
            )
