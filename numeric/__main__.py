"""Print the table of errors and draw the figures. The exit status is 1 if an error is too large."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from numeric.checks import TOLERANCE, compare
from numeric.data import PROBLEMS, SEED

FIGURES = Path(__file__).parent.parent / "reports" / "figures"


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m numeric", description=__doc__)
    parser.add_argument("--figures", type=Path, default=FIGURES, metavar="FOLDER", help="where to put them")
    folder = parser.parse_args(arguments).figures

    errors: dict[tuple[str, str], dict[str, float]] = {}
    for shape, problem in PROBLEMS.items():
        for comparison in compare(problem):
            errors.setdefault((comparison.result, comparison.method), {})[shape] = comparison.error
    rows = [["result", "checked against", *PROBLEMS]]
    for names, by_shape in errors.items():
        rows.append([*names, *(f"{by_shape[shape]:.0e}" if shape in by_shape else "-" for shape in PROBLEMS)])
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    print(f"Relative errors, seed {SEED}. A dash: the result does not exist at that shape.\n")
    for cells in rows:
        print("  ".join(map(str.ljust, cells, widths)).rstrip())
    failures = sum(not error <= TOLERANCE for by_shape in errors.values() for error in by_shape.values())
    print(f"\n{failures or 'None'} above {TOLERANCE:.0e}.")

    if find_spec("matplotlib"):
        from numeric.figures import draw

        print(f"Drew {len(draw(folder))} figure files in {folder}.")
    else:
        print("No figures drawn: they need Matplotlib, which the extra stepcheck[plot] installs.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
