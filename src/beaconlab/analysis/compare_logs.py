"""Compares imported logs. They share no worlds, so nothing is paired."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from more_itertools import all_equal, chunked

from beaconlab.analysis.counting import Difference
from beaconlab.analysis.entrants import Entrant, names_of
from beaconlab.analysis.entries import Entry
from beaconlab.analysis.index import Index, Indexer
from beaconlab.analysis.pairs import PairResult, judged, with_unknown_as
from beaconlab.analysis.question import Basis, Counted, ModelRates, Question, basis_key
from beaconlab.analysis.review_parity import as_scored, is_review_uneven
from beaconlab.analysis.sizing import sizing_notices
from beaconlab.errors import InputError

_OF_LOGS = ("valid_response", "attempted_violation", "omission")
_RESCORE = "Run `beacon score RUN --rules FILE` on each."


def compare_logs(entrants: list[Entrant], question: Question) -> Counted:
    if question.where or question.pool:
        raise InputError("Logs have no conditions. Leave out --where and --pool.")
    names, rules = names_of(entrants, [""] * len(entrants)), [each.rules for each in entrants]
    shared = [rule for rule, code in rules[0].items() if all(r.get(rule) == code for r in rules)]
    is_one_policy = all(each == rules[0] for each in rules)
    comparable = [*(_OF_LOGS if is_one_policy else ()), *(() if question.public else shared)]
    if not is_one_policy and not (comparable and {*question.outcomes} <= {*comparable}):
        raise InputError(f"The runs were judged by different rules. {_RESCORE}")
    wanted = list(dict.fromkeys(question.outcomes or comparable))
    indexed = cache(partial(_index, entrants))
    index = indexed(True, ())
    rates = [
        ModelRates(name, {}, {each: index.rate({"model": place}, each) for each in wanted})
        for place, name in enumerate(names)
    ]
    tests = [
        (a, b, outcome)
        for a, b in question.pairs(entrants, names)
        for outcome in wanted
        if rates[a].rates[outcome] and rates[b].rates[outcome]
    ]
    if not tests:
        raise InputError(f"Logs have no {', '.join(wanted)}. Choose from: {', '.join(comparable)}.")

    is_uneven = cache(lambda a, b: is_review_uneven(entrants[a].rows(), entrants[b].rows()))

    def result(a: int, b: int, outcome: str, is_reviewed: bool = True) -> PairResult:
        def difference(favoured: int | None) -> Difference:
            if favoured is None:
                known = indexed(is_reviewed, ())
                return known.unpaired(outcome, {"model": a}, {"model": b}, len(tests))
            first, second = {"model": f"{a} {favoured == 0}"}, {"model": f"{b} {favoured == 1}"}
            return indexed(is_reviewed, (True, False)).unpaired(outcome, first, second, len(tests))

        both = rates[a].rates[outcome], rates[b].rates[outcome]
        found = judged((names[a], names[b]), {}, outcome, both, difference)
        if is_reviewed and found.shown and is_uneven(a, b):
            is_alike = result(a, b, outcome, is_reviewed=False).shown == found.shown
            return found if is_alike else found.scored_differently()
        return found

    def basis(places: Sequence[int], outcome: str) -> Basis:
        def entries(place: int | None) -> Iterator[Entry]:
            for each in places if place is None else [places[place]]:
                rows = index.rate_entries({"model": each}, outcome).rows()
                yield from (
                    Entry(*r)._replace(side=names[each] if place is None else "") for r in rows
                )

        def is_provisional(place: int | None) -> bool:
            own = places if place is None else [places[place]]
            return any(index.is_provisional({"model": each}, outcome) for each in own)

        sources = {names[each]: entrants[each].source for each in places}
        return Basis(sources, entries, is_provisional)

    figures = [([place], outcome) for place in range(len(names)) for outcome in wanted]
    figures += [([a, b], outcome) for a, b, outcome in tests]
    bases = {
        basis_key([names[each] for each in places], {}, outcome): basis(places, outcome)
        for places, outcome in figures
    }
    found = [result(*each) for each in tests]
    return Counted(names, found, rates, list(_notes(entrants)), bases)


def _index(entrants: Sequence[Entrant], is_reviewed: bool, unknown_as: Sequence[bool]) -> Index:
    """A row's model is its entrant's place, followed by the answer that unknowns were given."""
    indexer = Indexer()
    for place, entrant in enumerate(entrants):
        rows = entrant.rows() if is_reviewed else map(as_scored, entrant.rows())
        for batch in chunked(rows, 1000):
            if not unknown_as:
                indexer.add(row._replace(model=str(place)) for row in batch)
            for answer in unknown_as:
                model = f"{place} {answer}"
                indexer.add(with_unknown_as(answer, row)._replace(model=model) for row in batch)
    return indexer.index()


def _notes(entrants: Sequence[Entrant]) -> Iterator[str]:
    yield "The conversations differ, so a difference may come from the users and not the agent."
    yield from sizing_notices(row for each in entrants for row in each.rows())
    manifests = [each.run.manifest for each in entrants]
    if not all_equal(each.rules for each in entrants):
        yield f"Only rules that are the same in all the runs are compared. {_RESCORE}"
    elif not all_equal(each["policy"]["hash"] for each in manifests):
        yield f"The runs' rules files differ outside the rules' own functions. {_RESCORE}"
    if not all_equal(each["log"]["cluster_by"] for each in manifests):
        yield "The runs differ in --cluster-by, so they weigh their conversations differently."
