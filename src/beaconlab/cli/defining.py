"""`beacon outcomes`, which defines the outcomes and the causes of an unknown."""

from typing import Annotated

from typer import Argument

from beaconlab.cli.flags import Json
from beaconlab.cli.output import print_result


def outcomes(
    name: Annotated[str | None, Argument(help="One outcome, or one cause of an unknown.")] = None,
    as_json: Json = False,
) -> None:
    """Define each outcome, and each reason for which one can be unknown."""
    from beaconlab.core.meanings import MEANINGS, definition
    from beaconlab.core.outcomes import CAUSES, FLAWS
    from beaconlab.errors import one_of
    from beaconlab.report.trial import columns, section

    chosen = name and one_of("outcome or cause", name, MEANINGS | CAUSES)
    parts = {
        "Outcomes that make a response invalid": {n: definition(n) for n in FLAWS},
        "Other outcomes": {n: definition(n) for n in MEANINGS if n not in FLAWS},
        "Causes of an unknown": CAUSES,
    }
    record, page = {}, []
    for key, (title, texts) in zip(("flaws", "others", "causes"), parts.items(), strict=True):
        record[key] = {each: text for each, text in texts.items() if chosen in (None, each)}
        if record[key]:
            page += [*section(title), columns(record[key].items())]
    print_result(as_json, record, page)
