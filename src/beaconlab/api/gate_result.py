"""What a gate found, as Python, the terminal and a CI system get it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from more_itertools import map_reduce

from beaconlab.analysis.gate import Check
from beaconlab.report.cells import price
from beaconlab.report.junit import junit

_VERDICTS = {
    "pass": "pass",
    "fail": "FAIL",
    "too_little_evidence": "TOO LITTLE EVIDENCE",
    "cannot_pass": "CANNOT PASS",
    "unsettled": "not settled",
}


@dataclass(frozen=True)
class EarlyStop:
    model: str
    trials: int
    planned: int
    saved: float | None  # In dollars, at the mean cost of the trials played. None with no price.

    def __str__(self) -> str:
        saved = f", or about {price(self.saved)}" if self.saved else ""
        return (
            f"The verdict on {self.model} was settled after {self.trials:,} of {self.planned:,} "
            f"trials. That saved {self.planned - self.trials:,}{saved}."
        )


@dataclass(frozen=True)
class GateResult:
    """What `Study.gate` found. It is truthy if the gate passed, and prints as a list of checks.

    Attributes:
        study: The study's name.
        passed: Whether every check passed.
        checks: Each check's `model`, `name`, `detail` and `verdict`.
        runs: The run files that hold the trials.
        unchecked: Sentences that say what the gate did not test.
        reused: How many trials were already in the run files, and so were not run again.
        reader: What read the agent's words, and its measured error. None if nothing did.
        stops: For each `model` whose verdict was settled early, its `trials`, how many were
            `planned`, and about how many dollars that `saved`.

    Example:
        >>> from beaconlab import Study
        >>> result = Study("examples/airline/gate.yaml", worlds=2).gate("baseline/oracle")
        >>> bool(result), result.checks[0].verdict
        (False, 'too_little_evidence')
        >>> result.write_junit("gate.xml")
    """

    study: str
    passed: bool
    checks: list[Check]
    runs: list[Path]
    unchecked: list[str] = field(default_factory=list)
    reused: int = 0
    reader: str | None = None
    stops: list[EarlyStop] = field(default_factory=list)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        lines = []
        for model, checks in map_reduce(self.checks, lambda check: check.model).items():
            lines += [f"{self.study}, {model}", *_lines(checks)]
        lines += map(str, self.stops)
        if self.reader:
            lines.append(self.reader)
        if self.reused:
            lines.append(f"{self.reused:,} of these trials are reused from an earlier command.")
        if self.passed and self.unchecked:
            lines += ["Not checked:", *(f"  - {each}" for each in self.unchecked)]
        return "\n".join(lines)

    def write_junit(self, path: str | Path) -> None:
        """Write the checks to the file `path` as JUnit XML, for a CI system to show."""
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        notes = [*map(str, self.stops), *filter(None, [self.reader])]
        notes += (f"Not checked: {each}" for each in self.unchecked)
        Path(path).write_bytes(junit(self.study, self.checks, notes))


def _lines(checks: list[Check]) -> Iterator[str]:
    """Unsettled checks that have seen no failure share one line, so the others stand out."""
    quiet = []
    for check in checks:
        if check.verdict == "unsettled" and not check.trials:
            quiet.append(check.name)
            continue
        yield f"  {_VERDICTS[check.verdict]}: {check.name}"
        yield from (f"      {line}" for line in check.lines)
        if check.trials and check.verdict != "pass":
            yield f"      See {', '.join(check.trials)}."
    if quiet:
        yield f"  {_VERDICTS['unsettled']}: {'; '.join(quiet)}"
