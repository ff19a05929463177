"""Data and tools that are kept outside the repository, or installed on request."""

from importlib.util import find_spec
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="reads outside data from ../shared, which is absent"
)
needs_ocr = pytest.mark.skipif(
    not find_spec("rapidocr"), reason="needs the ocr extra: uv run --extra ocr pytest"
)
