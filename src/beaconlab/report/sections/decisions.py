"""The section on wrong decisions, for the terminal and the full report."""

from more_itertools import map_reduce

from beaconlab.analysis.counting import Rate
from beaconlab.analysis.decisions import AFTER_SEEING, ANY_CATEGORY, DecisionRates
from beaconlab.analysis.groups import level_order
from beaconlab.analysis.summary import Overview
from beaconlab.report.cells import linked
from beaconlab.report.document import Section, Table, TableRow
from beaconlab.report.evidence.rates import decisions

_LEAD = (
    "A decision is how the agent dealt with one item. Each rate is the mean over clusters of the "
    'share of known decisions that were wrong. "After seeing" is among the wrong ones: the text '
    "that decides the item had reached the agent before it went wrong."
)


def wrong_decisions(run: Overview) -> Section | None:
    found = run.by_model(each for each in run.summary.decisions if each.model in run.studied)
    if not found:
        return None
    named = {category for each in found for category in each.by_category}
    categories = sorted(named, key=lambda each: level_order("category", each))

    def row(each: DecisionRates, rates: dict[str | None, Rate | None]) -> TableRow:
        filters = run.filters(each.model, each.condition)
        # Only a review of the whole response changes its decisions.
        cells = [
            linked(run, rate, filters, "valid_response", decisions(filters, question))
            for question, rate in rates.items()
        ]
        return TableRow(run.name(each.condition), cells, each.model)

    overall = [row(e, {ANY_CATEGORY: e.wrong, AFTER_SEEING: e.after_seeing}) for e in found]
    split = [row(e, {name: e.by_category.get(name) for name in categories}) for e in found]
    tables = [
        Table("", ["wrong", "after seeing"], overall),
        Table("by the item's category", categories, split),
    ]
    set_aside = map_reduce(found, lambda each: each.model, lambda each: each.wrong_set_aside, sum)
    warnings = [
        f"{model}: the unknown decisions include {count:,} seen to be wrong, in trials that could "
        "show no right one, as when cut short. Those count in the bounds alone."
        for model, count in set_aside.items()
        if count
    ]
    return Section("decisions", "Wrong decisions", _LEAD, tables, warnings)
