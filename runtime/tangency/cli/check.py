"""List a scene's problems."""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter

from msgspec.structs import asdict

from tangency.checks.checking import check
from tangency.checks.problem import Severity
from tangency.cli.output import plural


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print one JSON list and nothing else")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")


def execute(arguments: Namespace) -> int:
    problems = check(arguments.file)
    counts = Counter(problem.severity for problem in problems)
    if arguments.json:
        listed = (asdict(each) | {"fixes": [fix.label for fix in each.fixes]} for each in problems)
        print(json.dumps(list(listed)))
    else:
        for problem in problems:
            print(f"{arguments.file}: {problem}")
            for fix in problem.fixes:
                print(f"    Fix: {fix.label}")
        tally = (f"{count} {plural(each, count)}" for each, count in counts.items())
        print(", ".join(tally) or "No problems.")
    return int(bool(counts[Severity.error] or (arguments.strict and counts[Severity.warning])))
