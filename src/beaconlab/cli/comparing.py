"""`beacon compare`."""

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from beaconlab.cli.options import (
    Json,
    known_outcome,
    model_in,
    print_all,
    print_json,
)
from beaconlab.errors import InputError


def compare(
    first: Annotated[str, Argument(metavar="A", help="A run or, with --in, a model.")],
    second: Annotated[str, Argument(metavar="B", help="What is subtracted from it.")],
    within: Annotated[
        Path | None, Option("--in", metavar="RUN", help="The run that has both models.")
    ] = None,
    model: Annotated[
        list[str] | None, Option(help="Of runs with several: once for both, or A's and then B's.")
    ] = None,
    outcome: Annotated[
        list[str] | None, Option(help="Only these outcomes, which narrows their intervals.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Pair two runs, or two models, by world."""
    from beaconlab.analysis.compare import Side, compare
    from beaconlab.report.compare_page import comparison_page
    from beaconlab.storage.reader import open_run

    if len(model or ()) > (0 if within else 2):
        raise InputError("Give --model at most twice, and not with --in, where A and B are models.")
    if not within and not Path(first).exists() and "/" in first and not first.endswith(".db"):
        raise InputError(f"There is no run at {first}. To compare two models, add --in RUN.")
    paths = [within] * 2 if within else [Path(first), Path(second)]
    chosen = [first, second] if within else ((model or [""]) * 2)[:2]
    with ExitStack() as stack:
        runs = [stack.enter_context(open_run(path)) for path in paths]
        sides = (Side(run, model_in(run, name)) for run, name in zip(runs, chosen, strict=True))
        result = compare(next(sides), next(sides), list(map(known_outcome, outcome or ())))
    print_json(asdict(result)) if as_json else print_all(comparison_page(result))
