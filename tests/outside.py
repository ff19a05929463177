"""Data and tools that are kept beside the repository rather than in it."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="reads outside data from ../shared, which is absent"
)
