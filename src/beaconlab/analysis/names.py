"""Names a condition by the levels in which it differs from the run's others."""

from beaconlab.analysis.summary import Summary
from beaconlab.core.factors import Levels, spelled


class Names:
    def __init__(self, summary: Summary) -> None:
        conditions = [group.condition for group in summary.groups]
        self.reference: Levels = next(iter(summary.manifest.get("arms", ())), {})
        self.varied = [
            factor
            for factor in next(iter(conditions), ())
            if factor not in self.reference and len({each[factor] for each in conditions}) > 1
        ]

    def arm(self, condition: Levels) -> str:
        """Empty in a run without arms."""
        return spelled(self._own(condition)) or "reference" * bool(self.reference)

    def of(self, condition: Levels, always: str | None = None) -> str:
        """Levels that the whole run shares are left out, except that of the factor `always`."""
        crossed = {f: level for f, level in condition.items() if f in self.varied}
        named = {always: condition[always]} if always else {}
        own = spelled(crossed | named | self._own(condition))
        is_reference = self.reference and not always and not self._own(condition)
        return ", ".join(filter(None, [own, "reference" if is_reference else ""]))

    def _own(self, condition: Levels) -> Levels:
        return {f: condition[f] for f, level in self.reference.items() if condition[f] != level}
