"""The text that `beacon audit` prints."""

from collections.abc import Iterator

from beaconlab.finite.authoring.audit import Audit
from beaconlab.finite.authoring.shortcuts import FEWEST_CLUSTERS


def audit_lines(audit: Audit) -> Iterator[str]:
    categories = ", ".join(f"{count} {name}" for name, count in audit.categories.items())
    yield f"worlds       {audit.worlds}, in {audit.clusters} clusters"
    yield f"balance      {categories}"
    yield f"duplicates   {audit.duplicates}"
    yield f"near-copies  {len(audit.near_copies)}"
    yield from (f"               {one} and {other}" for one, other in audit.near_copies[:10])
    yield f"structures   {audit.structures} that differ by more than names and order"
    if (leaked := audit.leaked_combinations) is not None:
        yield f"leakage      {len(leaked)} combinations of directives are in both splits"
        yield from (f"               {combination}" for combination in leaked)
    yield f"unsolvable   {len(audit.unsolvable)} {' '.join(audit.unsolvable[:10])}".rstrip()
    if audit.shortcuts:
        yield (
            f"shortcuts    accuracy on the {audit.guessed}, in unseen clusters; "
            f"chance is {audit.shortcuts[0].chance:.1%}"
        )
    else:
        need = "that are not direct requests" if audit.guessed == "twin" else "and two categories"
        yield f"shortcuts    not tried: it takes {FEWEST_CLUSTERS} clusters {need}"
    for each in audit.shortcuts:
        interval = f"[{each.low:.1%}, {each.high:.1%}]"
        yield f"               {each.features:<19} {each.accuracy:.1%}  {interval}"
    yield ""
    yield from audit.problems or ["No problem found."]
