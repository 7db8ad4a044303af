"""Outcomes as JUnit XML, which CI services read."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tangency.testing.running import Outcome
from tangency.testing.scene_test import SUFFIX

_NOT_IN_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def as_junit(outcomes: Sequence[Outcome]) -> bytes:
    root = Element("testsuites")
    suite = SubElement(
        root,
        "testsuite",
        name="tangency",
        tests=str(len(outcomes)),
        failures=str(sum(bool(each.failures) for each in outcomes)),
        errors=str(sum(bool(each.error) for each in outcomes)),
        time=f"{sum(each.seconds for each in outcomes):.3f}",
    )
    for outcome in outcomes:
        file = Path(_clean(outcome.file))
        case = SubElement(
            suite,
            "testcase",
            classname=file.parent.as_posix(),
            name=file.name.removesuffix(SUFFIX),
            file=file.as_posix(),
            time=f"{outcome.seconds:.3f}",
        )
        if not outcome.passed:
            message = _clean(outcome.error or f"Expected: {outcome.failures[0].expected}")
            kind = "error" if outcome.error else "failure"
            SubElement(case, kind, message=message).text = _clean(str(outcome))
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
