"""Preparing the picture of a page, for OCR or for a model."""

import io
import math

from PIL import Image

# A4 at 190 dots an inch, where six-point type can still be read.
_PIXELS = 3_500_000
_LONGEST_SIDE = 8_000
_LONGEST_SIDE_FOR_MODELS = 2_000
_FAINTEST_INK = 24


def scale_for(width: float, height: float) -> float:
    """The factor that brings a page to the size at which it is read."""
    return min(math.sqrt(_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))


def is_blank(picture: Image.Image) -> bool:
    shades = [shade for shade, count in enumerate(picture.convert("L").histogram()) if count]
    return shades[-1] - shades[0] < _FAINTEST_INK


def as_jpeg(picture: Image.Image) -> bytes:
    picture, file = picture.copy(), io.BytesIO()
    picture.thumbnail((_LONGEST_SIDE_FOR_MODELS, _LONGEST_SIDE_FOR_MODELS))
    picture.save(file, "JPEG", quality=85)
    return file.getvalue()
