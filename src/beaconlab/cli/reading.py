"""Commands that take a reader model."""

from dataclasses import asdict
from typing import Annotated

from typer import Option

from beaconlab.cli.options import (
    AllowCode,
    AllowServer,
    BaseUrl,
    Connections,
    DryRun,
    Json,
    Retries,
    RunPath,
    SameModel,
    Timeout,
    finite,
    print_all,
    print_json,
)
from beaconlab.errors import Stopped

ReaderName = Annotated[
    str,
    Option(
        "--reader",
        metavar="PROVIDER/NAME",
        help="Or a YAML file with its name, and any parameters, price and label.",
    ),
]
MaxCost = Annotated[
    float | None, Option(min=0, callback=finite, metavar="USD", help="For this reader.")
]


def read(
    path: RunPath,
    name: ReaderName,
    base_url: BaseUrl = None,
    dry_run: DryRun = False,
    as_json: Json = False,
    max_cost: MaxCost = None,
    max_connections: Connections = 16,
    max_retries: Retries = 5,
    timeout: Timeout = 600,
    same_model: SameModel = False,
    allow_code: AllowCode = False,
    allow_server: AllowServer = None,
) -> None:
    """Have a model label the claims in a run's prose. The same command again resumes it."""
    from functools import partial

    from beaconlab.cli import reader_output as sitting
    from beaconlab.reader.label import label, unanswered
    from beaconlab.running.caller import CallOptions
    from beaconlab.running.trust import Trust
    from beaconlab.study.models import reader_model

    model, trust = reader_model(name, base_url), Trust([name], base_url, allow_code, allow_server)
    if dry_run:
        sitting.print_estimate(model, unanswered(path, model), trust, as_json)
        return
    patience = CallOptions(max_connections, max_retries, timeout)
    result = sitting.sit(
        partial(label, path, same_model=same_model), model, trust, patience, max_cost
    )
    if as_json:
        print_json(result._asdict())
    else:
        print_all(sitting.labelled_lines(result))
    if result.stopped:
        raise Stopped(" ".join([*result.stopped, "The same command resumes the reading."]))


def check_reader(
    name: ReaderName,
    base_url: BaseUrl = None,
    dry_run: DryRun = False,
    as_json: Json = False,
    max_cost: MaxCost = None,
    max_connections: Connections = 16,
    max_retries: Retries = 5,
    timeout: Timeout = 600,
    allow_code: AllowCode = False,
    allow_server: AllowServer = None,
) -> None:
    """Measure a reader's precision and recall, on 100 reports whose claims are known."""
    from beaconlab.cli import reader_output as sitting
    from beaconlab.finite.reader_check import cases, check
    from beaconlab.running.caller import CallOptions
    from beaconlab.running.trust import Trust
    from beaconlab.study.models import reader_model

    model, trust = reader_model(name, base_url), Trust([name], base_url, allow_code, allow_server)
    if dry_run:
        sitting.print_estimate(model, [case.question for case in cases()], trust, as_json)
        return
    result = sitting.sit(
        check, model, trust, CallOptions(max_connections, max_retries, timeout), max_cost
    )
    if as_json:
        print_json(asdict(result))
    else:
        print_all(sitting.checked_page(result))
