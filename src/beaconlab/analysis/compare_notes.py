"""Says what a comparison left out, and what besides the models could make their rates differ."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

from more_itertools import all_equal, map_reduce

from beaconlab.analysis.alignment import Alignment
from beaconlab.analysis.entrants import Entrant
from beaconlab.analysis.prose import ProseTally, rests_on_reader
from beaconlab.analysis.sizing import sizing_notices
from beaconlab.core.factors import spelled
from beaconlab.storage.rows import Row
from beaconlab.study.looks import early_stops
from beaconlab.study.manifest import is_of_logs


def paired_notes(
    aligned: Alignment, names: Sequence[str], used: Mapping[tuple[int, int], Sequence[Row]]
) -> Iterator[str]:
    """`used` has the trials that were paired, for each pair of places in `names`."""
    if changed := len(aligned.changed):
        yield f"{changed:,} worlds have the same name and another content, and are left out."
    if aligned.reworded:
        who = "two" if len(names) == 2 else "runs"
        yield f"The {who} were given other prompts or tool schemas."
    if any(aligned.own_levels):
        levels = " and ".join(dict.fromkeys(map(spelled, filter(None, aligned.own_levels))))
        yield f"The models were run with {levels}, which alone can make their rates differ."
    if aligned.pooled:
        yield f"Each figure is over all worlds, whatever their {' or '.join(aligned.pooled)}."
    empty = [place for place, trials in enumerate(aligned.trials) if not trials]
    yield from (f"{names[place]} has no trial to compare, and is left out." for place in empty)
    for name, count in zip(names, aligned.unfinished, strict=True):
        if count:
            yield f"{count:,} trials of {name} began and have not ended. They count as unknown."
    for (a, b), rows in used.items():
        if a in empty or b in empty:
            continue
        pair = f"{names[a]} and {names[b]}"
        if not rows:
            yield f"{pair} share no world in any condition, and are not compared."
        elif left := aligned.trials[a] + aligned.trials[b] - len(rows):
            yield f"{pair}: {left:,} trials have no counterpart, and are left out."
    paired = {id(row): row for rows in used.values() for row in rows}.values()
    yield from sizing_notices(paired)
    waiting = [row for row in paired if row.review == "provisional" and not row.draw]
    if waiting:
        yield f"Provisional: {len(waiting):,} trials are of severe scenarios, and await review."


def run_notes(
    named: Mapping[str, Entrant], outcomes: Collection[str], by_default: bool
) -> Iterator[str]:
    """`by_default` says that the user did not name the models."""
    entrants, manifests = named.values(), [each.run.manifest for each in named.values()]
    if not is_of_logs(manifests[0]):
        if not all_equal(s["harness"]["revision"] for each in manifests for s in each["sittings"]):
            yield "The trials come from more than one revision of Beacon, whose prompts may differ."
        if not all_equal(each["design"]["limits"] for each in manifests):
            yield "The runs put different limits on a trial."
        if not all(a.has_rules_of(b) for a, b in combinations(entrants, 2)):
            yield "The runs were judged by different rules. Run `beacon score --rules` on each."
    for source in dict.fromkeys(each.source for each in entrants if each.is_outdated):
        yield f"An earlier release scored {source}, with faults since fixed. Run `beacon score`."
    for name, each in named.items():
        model = each.run.manifest["models"][each.model]
        ended = {each.model: each.run.finished_counts().get(each.model, 0)}
        source = f"{each.source}: " if name != each.model else ""
        yield from (source + stop for stop in early_stops(each.run.manifest, ended))
        if damaged := model.get("damaged"):
            yield f"{damaged:,} damaged records of {name} are left out."
        if model["status"] != "ok":
            yield f"{name} is {model['status']}, so it may lack the trials that it finds hardest."
        if what := model["agent"].get("unobserved"):
            yield f"Not observed of {name}: {what}. No outcome covers these."
    if any(rests_on_reader(each) or each == "false_completion" for each in outcomes):
        yield from _prose_notes(named)
    compared = {each.model for each in entrants}
    others = dict.fromkeys(m for each in manifests for m in each["models"] if m not in compared)
    if others and by_default:
        yield (
            f"Left out, since each would widen the intervals: {', '.join(others)}. "
            "--model chooses the models."
        )


def _prose_notes(named: Mapping[str, Entrant]) -> Iterator[str]:
    notices = [
        (notice, name)
        for name, each in named.items()
        for notice in ProseTally([each.run.manifest]).add(each.rows()).check().notices()
    ]
    for notice, names in map_reduce(notices, lambda each: each[0], lambda each: each[1]).items():
        yield f"{'Each model' if len(names) == len(named) else ', '.join(names)}: {notice}"
    if not all_equal(each.reader for each in named.values()):
        yield "The runs were not read by the same reader, which alone can make their rates differ."
