"""Measurements of speed and answer quality. Run each with `python -m benchmarks.NAME`."""
