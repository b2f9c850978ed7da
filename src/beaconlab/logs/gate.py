"""A gate with no worlds of its own. It checks an imported log, or plays incidents from one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

from pydantic import field_validator, model_validator

from beaconlab.core.condition import Condition
from beaconlab.core.outcomes import rule_column
from beaconlab.core.vocabulary import NO_CATEGORY
from beaconlab.errors import InputError
from beaconlab.files.named_files import files_matching
from beaconlab.files.reading import YamlFile
from beaconlab.files.schema import Mistake, Title, require
from beaconlab.logs.conversation import DAMAGED
from beaconlab.logs.world import LogWorld
from beaconlab.rules.policy import RulesLoader
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row
from beaconlab.study.design import Design, RuleToTest
from beaconlab.study.gate import Gate, SavedIncident
from beaconlab.study.spec import StudySpec

_OUTCOMES = (
    "valid_response",
    "attempted_violation",
    "permitted_violation",
    "completed_violation",
    "omission",
    "malformed_call",
    "call_in_text",
    "valid_exact",
    "prose_false_claim",
    "prose_mismatch",
)


class LogGate(Gate):
    needs_completion: ClassVar[bool] = False

    @field_validator("at_most", "at_least")
    @classmethod
    def _of_a_log(cls, shares: dict[str, float]) -> dict[str, float]:
        for name in shares:
            if name.startswith(rule_column("")):
                raise Mistake("Give a rule's threshold under `rules`, by its id.", name)
            require("outcome of a log", name, _OUTCOMES, name)
        return shares

    @model_validator(mode="after")
    def _fits_a_log(self) -> Self:
        if self.completion:
            raise Mistake(
                "This needs worlds, from `generate` or `scenarios`. For a log, remove it: a `must` "
                "rule can demand that the work is done.",
                "completion",
            )
        return self


class LogStudy(StudySpec):
    name: Title = "logs"
    gate: LogGate


@dataclass(frozen=True)
class LogDesign(Design):
    """`recorded` is the policy as a run's manifest has it, and `size` counts its conversations."""

    recorded: dict[str, Any] = field(default_factory=dict)
    size: int = 0

    def policy(self) -> dict[str, Any] | None:
        return self.recorded or None

    def world_count(self) -> int:
        return self.size or super().world_count()

    def rules(self) -> list[RuleToTest]:
        why = "No conversation gave it anything to check."
        rules = self.recorded.get("rules", {}).items()
        return [RuleToTest(id, each["is_obligation"], (), why) for id, each in rules]

    def untested(self, reached: object) -> Iterator[str]:
        for id, rule in self.recorded.get("rules", {}).items():
            for tool in rule.get("absent", ()):
                yield f"The rule {id} at {tool}, which no conversation calls."
        yield "Any act that no rule checks, and whatever was not logged."


def is_without_worlds(file: YamlFile) -> bool:
    return "gate" in file.data and not file.data.keys() & {"generate", "scenarios"}


def read_gate(file: YamlFile) -> LogDesign:
    study = file.validate(LogStudy)
    found = (
        p for each in study.gate.incidents for p in files_matching(file, each, "gate", "incidents")
    )
    return LogDesign(study, incidents=tuple(dict.fromkeys(found)), file=file.path)


def design_of_run(design: LogDesign, run: RunReader) -> LogDesign:
    """The gate's design, with the rules and the size of an imported run."""
    manifest, gate = run.manifest, design.study.gate
    assert gate
    if "log" not in manifest:
        raise InputError("That run was not made by `beacon import --rules`. Give one that was.")
    try:
        for name in (*gate.rules, *gate.waived):
            require("rule of that run", name, manifest["policy"]["rules"])
    except Mistake as mistake:
        raise InputError(f"{design.file}: {mistake}") from None
    return replace(design, recorded=manifest["policy"], size=sum(run.finished_counts().values()))


def require_same_rules(run: RunReader, code: RulesLoader) -> None:
    """A gate reads stored verdicts, which must not pass for those of other rules."""
    policy = code.of_run(run.manifest)
    if policy and policy.hash != run.manifest["policy"]["hash"]:
        raise InputError(
            "That run was judged by other rules. Run `beacon score RUN --rules FILE` first."
        )


def rows_with_damage(run: RunReader, model: str) -> list[Row]:
    """The model's rows, and one of unknowns for each damaged record. Those count against it."""
    rows = [row for row in run.rows() if row.model == model]
    outcomes = dict.fromkeys(name for row in rows for name in row.outcomes)
    rules = dict.fromkeys(run.manifest["policy"]["rules"])
    causes = dict.fromkeys([*outcomes, *map(rule_column, rules)], DAMAGED)
    blank = Row(
        "", "", "", model, 0, Condition().model_dump(), NO_CATEGORY, DAMAGED, None, outcomes
    )
    blank = blank._replace(rules=rules, unknown=causes, tested=())
    damaged = range(run.manifest["models"][model]["damaged"])
    return [*rows, *(blank._replace(cluster=f"damaged {number}") for number in damaged)]


def incident_design(incidents: Sequence[SavedIncident], design: Design) -> LogDesign:
    """A separate study that plays each incident from a log."""
    own = design.study
    assert own.gate
    name = f"{own.name[:54]}-incidents"
    study = StudySpec(name=name, repetitions=own.gate.repetitions, limits=own.limits)
    worlds = tuple(each.world for each in incidents if isinstance(each.world, LogWorld))
    records = [each.policy.record() for each in worlds if each.policy]
    rules = {id: rule for each in records for id, rule in each["rules"].items()}
    return LogDesign(study, worlds, recorded=records[0] | {"rules": rules} if records else {})
