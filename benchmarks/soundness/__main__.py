"""Looks for false proofs and false refutations among random edits of true steps.

    uv run python -m benchmarks.soundness [--edits N] [--seed N] [--doubts]

Prints each fault, then a Markdown table. Exit status 1 means that there was a fault.
"""

import argparse
import sys
from collections import Counter
from itertools import islice

from benchmarks.soundness.campaign import edited_steps, examine
from benchmarks.soundness.steps import STEPS

COLUMNS = {
    "edits": lambda r: True,
    "false": lambda r: r.truth is False,
    "false, refuted": lambda r: r.truth is False and r.sampled is False,
    "false, proved under a named condition": lambda r: r.conditional,
    "false proofs": lambda r: r.fault == "false proof",
    "true": lambda r: r.truth is True,
    "true, proved": lambda r: r.truth is True and r.proved,
    "false refutations": lambda r: r.fault == "false refutation",
    "unlabelled": lambda r: r.truth is None,
}


def doubt(result):
    if result.proved and result.sampled is False:
        return "proved, and refuted by the sampler"
    return "false, and not refuted" if result.truth is False and result.sampled is not False else None


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--edits", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--doubts", action="store_true", help="also print misses and disagreements")
    options = parser.parse_args()
    counts = Counter()
    for topic, step in islice(edited_steps(options.seed), options.edits):
        result = examine(topic, step)
        counts.update((row, name) for row in (topic, "all") for name, test in COLUMNS.items() if test(result))
        if complaint := result.fault or (options.doubts and doubt(result)):
            print(f"{complaint}: {step.claim}\n  given {step.assumptions}\n", flush=True)
    print("| topic |", " | ".join(COLUMNS), "|\n|---|" + "---:|" * len(COLUMNS))
    for row in (*STEPS, "all"):
        print("|", " | ".join([row, *(str(counts[row, name]) for name in COLUMNS)]), "|")
    return bool(counts["all", "false proofs"] or counts["all", "false refutations"])


if __name__ == "__main__":
    sys.exit(main())
