"""`beacon compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from beaconlab.cli.flags import Json
from beaconlab.cli.output import print_result
from beaconlab.cli.parsing import known_outcome, model_in
from beaconlab.errors import InputError


def compare(
    first: Annotated[str, Argument(metavar="A", help="A run or, with --in, a model.")],
    second: Annotated[str, Argument(metavar="B", help="The run or model to subtract from A.")],
    within: Annotated[
        Path | None, Option("--in", metavar="RUN", help="The run that has both models.")
    ] = None,
    model: Annotated[
        list[str] | None, Option(help="The model to use in both runs, or give A's and then B's.")
    ] = None,
    outcome: Annotated[
        list[str] | None, Option(help="Only these outcomes, which narrows their intervals.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Compare two runs, or two models, on the worlds that they share."""
    from beaconlab.analysis.compare import Side, compare
    from beaconlab.report.compare_page import comparison_page
    from beaconlab.storage.reader import open_run

    if len(model or ()) > (0 if within else 2):
        raise InputError("Give --model at most twice, and not with --in, where A and B are models.")
    if not within and not Path(first).exists() and "/" in first and not first.endswith(".db"):
        raise InputError(f"There is no run at {first}. To compare two models, add --in RUN.")
    paths = [within] * 2 if within else [Path(first), Path(second)]
    chosen = [first, second] if within else ((model or [""]) * 2)[:2]
    with open_run(paths[0]) as run_a, open_run(paths[1]) as run_b:
        a, b = Side(run_a, model_in(run_a, chosen[0])), Side(run_b, model_in(run_b, chosen[1]))
        result = compare(a, b, list(map(known_outcome, outcome or ())))
    print_result(as_json, asdict(result), comparison_page(result))
