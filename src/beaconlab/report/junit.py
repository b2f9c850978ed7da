"""Writes a gate's checks as JUnit XML, which CI servers show as tests."""

from collections.abc import Sequence
from xml.etree import ElementTree

from more_itertools import map_reduce

from beaconlab.analysis.gate import Check
from beaconlab.text import for_terminal


def junit(study: str, checks: Sequence[Check], notes: Sequence[str]) -> bytes:
    """Build the XML. `too_little_evidence` is a failure, not a skip, which CI would show green."""
    root = ElementTree.Element("testsuites", {"name": for_terminal(study), **_counts(checks)})
    for model, own in map_reduce(checks, lambda check: check.model).items():
        suite = _element(root, "testsuite", name=model, **_counts(own))
        for check in own:
            case = _element(suite, "testcase", classname=f"{study}.{check.kind}", name=check.name)
            if check.verdict == "pass":
                _element(case, "system-out").text = for_terminal("\n".join(check.lines))
            elif check.verdict == "unsettled":  # Another check has failed, so the suite is red.
                _element(case, "skipped", message=" ".join(["Not settled.", *check.lines]))
            else:
                message = " ".join(check.lines)
                failure = _element(case, "failure", type=check.verdict, message=message)
                failure.text = for_terminal("\n".join([*check.lines, *check.trials]))
        if notes:
            _element(suite, "system-out").text = for_terminal("\n".join(notes))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _counts(checks: Sequence[Check]) -> dict[str, str]:
    skipped = sum(check.verdict == "unsettled" for check in checks)
    failures = sum(check.verdict != "pass" for check in checks) - skipped
    counts = {"tests": len(checks), "failures": failures, "errors": 0, "skipped": skipped}
    return {name: str(count) for name, count in counts.items()}


def _element(parent: ElementTree.Element, tag: str, **fields: str) -> ElementTree.Element:
    attributes = {name: for_terminal(text) for name, text in fields.items()}
    return ElementTree.SubElement(parent, tag, attributes)
