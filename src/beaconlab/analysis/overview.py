"""Orders and names a summary's models and conditions, for the terminal and the full report."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from beaconlab.analysis.groups import Group
from beaconlab.analysis.summary import Summary
from beaconlab.core.factors import Levels, spelled

Filters = Mapping[str, object]  # Selects the trials that have the given level in each column.
NONE = "(none)"  # The level of a tag that a world lacks.
T = TypeVar("T", bound=Any)


class Overview:
    def __init__(self, summary: Summary) -> None:
        self.summary = summary
        self.models: list[str] = list(summary.manifest["models"])
        self.studied = self.models  # The models that get rows in the detailed tables.
        self.groups = [group for group in summary.groups if not group.forced]
        self.conditions = list({spelled(g.condition): g.condition for g in self.groups}.values())
        self.first_arm: Levels = next(iter(summary.manifest.get("arms", ())), {})
        every = [group.condition for group in summary.groups]
        crossed = (factor for factor in next(iter(every), ()) if factor not in self.first_arm)
        self.varied = [factor for factor in crossed if len({each[factor] for each in every}) > 1]

    def by_model(self, items: Iterable[T]) -> list[T]:
        """Sort anything that has a `model` attribute into the order of the models."""
        return sorted(items, key=lambda each: self.models.index(each.model))

    def studied_groups(self) -> list[Group]:
        return self.by_model(group for group in self.groups if group.model in self.studied)

    def arm_name(self, condition: Levels) -> str:
        """Name an arm by how it differs from the first. In a run without arms, return ""."""
        return spelled(self._arm_levels(condition)) or ("reference" if self.first_arm else "")

    def label(self, condition: Levels, always: str | None = None) -> str:
        """Spell out the levels that vary within the run, and the level of the factor `always`."""
        levels = {f: level for f, level in condition.items() if f in self.varied}
        levels |= {always: condition[always]} if always else {}
        arm = self._arm_levels(condition)
        is_first_arm = self.first_arm and not always and not arm
        return ", ".join(filter(None, [spelled(levels | arm), "reference" if is_first_arm else ""]))

    def name(self, condition: Levels) -> str:
        return self.label(condition) or "reference"

    def _arm_levels(self, condition: Levels) -> Levels:
        return {f: condition[f] for f, level in self.first_arm.items() if condition[f] != level}

    def filters(self, model: str, condition: Levels, **more: object) -> dict[str, object]:
        return {"model": model, **condition, "forced": "no", **more}

    def is_provisional(self, filters: Filters, outcome: str) -> bool:
        """A summary cannot tell which figures await review, so only the full report marks them."""
        return False
