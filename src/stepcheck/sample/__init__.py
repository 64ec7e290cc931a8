"""The numeric check: claims tried on seeded random data, with failures confirmed by error bounds."""

from stepcheck.sample.arrays import evaluate
from stepcheck.sample.sampler import Agreement, Disagreement, Sampler, Undecided

__all__ = ["Agreement", "Disagreement", "Sampler", "Undecided", "evaluate"]
