"""Prints the table of ratios: `python3 dev.py bench [NAME ...]`. It fails if a target is missed."""

import gc
import sys

from tests.benchmarks import runtime

BENCHMARKS = {each.__name__: each for module in (runtime,) for each in module.BENCHMARKS}


def main(names):
    if unknown := set(names) - BENCHMARKS.keys():
        sys.exit(f"There is no {', '.join(sorted(unknown))}. Choose from: {', '.join(BENCHMARKS)}")
    print(f"{'Work':<58}{'Ratio':>7}{'Target':>8}")
    missed = False
    for name in names or BENCHMARKS:
        for row in BENCHMARKS[name]():
            print(row, flush=True)
            missed |= row.missed
        gc.collect()
    return int(missed)


sys.exit(main(sys.argv[1:]))
