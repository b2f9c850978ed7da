"""What the viewer's pages show of a run at one moment."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

from beaconlab.analysis.index import Index
from beaconlab.analysis.results import Outline, Results
from beaconlab.core.factors import Levels, spelled
from beaconlab.errors import InputError
from beaconlab.report.document import Report
from beaconlab.report.opening import report_opening, title_of
from beaconlab.web.search_texts import SearchTexts

MAX_CHOICES = 40


@dataclass(frozen=True)
class Snapshot:
    version: str
    document: Report
    index: Index
    texts: SearchTexts
    factors: list[str]  # The factors that vary in the run.
    choices: dict[str, list[str]]  # The levels of each column that has a filter menu.
    reference: Levels = field(default_factory=dict)  # Empty while the report has none.
    conditions: list[Levels] = field(default_factory=list)  # Those that can be the reference.
    is_whole: bool = True  # If not, the report has only its first section so far.
    is_stand_in: bool = False  # Its reference serves only until the study's own has a trial.
    is_of_a_search: ClassVar[bool] = False

    @classmethod
    def of(
        cls, version: str, title: str, index: Index, texts: SearchTexts, factors: Iterable[str]
    ) -> Self:
        """A snapshot whose report is only a title."""
        sizes = {name: index.frame[name].n_unique() for name in index.facets()}
        choices = {n: list(index.levels(n, {})) for n in sizes if 1 < sizes[n] <= MAX_CHOICES}
        varied = [name for name in factors if sizes.get(name, 0) > 1]
        return cls(version, Report(title, [], []), index, texts, varied, choices)

    def saying(self, message: str) -> Self:
        """The same trials, with a message in place of the report."""
        return replace(self, document=Report(self.document.title, [message], []), reference={})


class Snapshots:
    """Makes the snapshots of one reading of a study or a log, which differ in their reference."""

    def __init__(self, version: str, outline: Outline, texts: SearchTexts) -> None:
        self._outline, self._made = outline, dict[str, Snapshot]()
        title, is_whole = title_of(outline.manifest), isinstance(outline, Results)
        bare = Snapshot.of(version, title, outline.index, texts, outline.reference)
        self._bare = replace(bare, conditions=outline.conditions, is_whole=is_whole)

    def at(self, reference: Levels) -> Snapshot:
        if (name := spelled(reference)) not in self._made:
            document = _report(self._outline.with_reference(reference))
            self._made[name] = replace(self._bare, document=document, reference=reference)
        return self._made[name]

    def by_default(self, wanted: Mapping[str, str], is_going: bool) -> Snapshot:
        """At the study's own reference, or the `wanted` one. A run that is going waits for it.

        To stand another condition in for it would change every figure's meaning when it came.
        """
        try:
            reference = self._outline.condition(wanted)
        except InputError as error:
            return self._bare.saying(f"No trial of the reference condition has ended. {error}")
        if wanted or not (lacking := self._outline.own_levels(reference)):
            return self.at(reference)
        if is_going:
            own = spelled(reference | lacking)
            return self._bare.saying(f"No trial of the reference condition has ended yet: {own}.")
        return replace(self.at(reference), is_stand_in=True)


def _report(outline: Outline) -> Report:
    if not isinstance(outline, Results):
        return report_opening(outline)
    from beaconlab.report.full import full_report  # The later sections are slow to import.

    return full_report(outline)
