"""Finding and reading the lines of text in a picture, at whatever angle they run."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from sagewire.parsing.pdf.model import UNSPACED

_Corners = NDArray[np.float64]

_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
_LEAST_CONFIDENCE = 0.8
_MARGIN = 32
# The model has only some of the letters of Greek and Vietnamese, and leaves the others out.
_HALF_KNOWN = re.compile("[α-ω]{3}|[ơưƠƯ]")


@dataclass(frozen=True, slots=True)
class Found:
    """A line of text. Its `corners`, in pixels, go clockwise from the top of its first letter."""

    text: str
    confidence: float
    corners: _Corners

    @property
    def length(self) -> float:
        """In multiples of its height."""
        width, height = _size(self.corners)
        return width / height

    @property
    def letters(self) -> int:
        """A Chinese character is as wide as two."""
        return len("".join(self.text.split())) + len(UNSPACED.findall(self.text))

    @property
    def sure(self) -> bool:
        return self.confidence >= _LEAST_CONFIDENCE and any(map(str.isalnum, self.text))

    @property
    def whole(self) -> bool:
        """Given a script that it lacks, the model is confident of the few marks that it knows."""
        return self.sure and self.letters > self.length / 2 and not _HALF_KNOWN.search(self.text)


def lines_in(picture: Image.Image) -> tuple[list[Found], float]:
    """The lines, and the angle at which most of them run, in radians clockwise."""
    outlines = _outlines(picture)
    if not outlines:
        return [], 0.0
    angle = _angle(outlines)
    longest = sorted(outlines, key=lambda corners: -max(_size(corners)))[:4]

    def letters_read(at: float) -> float:
        lines = [_read(picture, corners, at) for corners in longest]
        return sum(len(line.text) * line.confidence**4 for line in lines)

    angle = max(angle, angle + math.pi, key=letters_read)
    lines = []
    for corners in outlines:
        width, height = _size(_facing(corners, angle))
        turns = (0, 1, -1) if height > 2.5 * width else (0,)
        tries = [_read(picture, corners, angle + turn * math.pi / 2) for turn in turns]
        lines.append(max(tries, key=lambda line: (line.sure * len(line.text), line.confidence)))
    return lines, angle


def _outlines(picture: Image.Image) -> list[_Corners]:
    # Text that touches the edge is missed.
    framed = ImageOps.expand(picture, _MARGIN, picture.getpixel((0, 0)))  # type: ignore[arg-type]
    boxes = _engine()(_as_bgr(framed)).boxes
    return [] if boxes is None else list(boxes.astype(float) - _MARGIN)


def _angle(outlines: Sequence[_Corners]) -> float:
    """The direction of the long sides, up to half a turn."""
    sides = np.array([max(c[1] - c[0], c[3] - c[0], key=np.linalg.norm) for c in outlines])
    weights = np.array([abs(np.subtract(*_size(corners))) for corners in outlines]) + 1e-9
    angles = (np.arctan2(sides[:, 1], sides[:, 0]) + math.pi / 4) % math.pi - math.pi / 4
    order = np.argsort(angles)
    return float(angles[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)])


def _facing(corners: _Corners, angle: float) -> _Corners:
    """The same corners, starting with the side that runs most nearly at `angle`."""
    sides = np.roll(corners, -1, 0) - corners
    along = sides @ (math.cos(angle), math.sin(angle)) / np.linalg.norm(sides, axis=1).clip(1)
    return np.roll(corners, -int(along.argmax()), 0)


def _size(corners: _Corners) -> tuple[float, float]:
    return max(1, math.dist(corners[0], corners[1])), max(1, math.dist(corners[0], corners[3]))


def _read(picture: Image.Image, corners: _Corners, angle: float) -> Found:
    corners = _facing(corners, angle)
    width, height = _size(corners)
    strip = picture.transform(
        (round(width), round(height)),
        Image.Transform.QUAD,
        corners[[0, 3, 2, 1]].ravel().tolist(),
        Image.Resampling.BICUBIC,
        fillcolor=picture.getpixel((0, 0)),
    )
    result = _engine().recognize_txt([_as_bgr(strip)])
    return Found(result.txts[0].strip(), result.scores[0], corners)


def _as_bgr(picture: Image.Image) -> NDArray[np.uint8]:
    return np.ascontiguousarray(np.asarray(picture)[..., ::-1])


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    # Given no path, rapidocr would download a model that it finds missing or changed.
    models = files("rapidocr") / "models"
    paths = {f"{task}.model_path": str(models / name) for task, name in _MODELS.items()}
    return RapidOCR(
        params={
            **paths,
            "Global.log_level": "error",
            # A call only finds the lines, at the size given, and `_read` turns and reads each.
            "Global.use_cls": False,
            "Global.use_rec": False,
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Det.limit_side_len": _MARGIN,
            "Det.max_candidates": 10_000,
        }
    )
