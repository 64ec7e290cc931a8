"""Measurements of stepcheck: `python -m benchmarks` for speed, `benchmarks.soundness` for soundness."""
