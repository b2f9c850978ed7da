"""`beacon read` and `beacon check-reader`, which use a reader model to label prose."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Annotated

from typer import Option

from beaconlab.cli.flag_groups import CallFlags, RunFlags, with_flag_groups
from beaconlab.cli.flags import DryRun, Json, RunPath, cost_flag
from beaconlab.cli.output import print_result
from beaconlab.errors import Stopped


@dataclass
class ReaderFlags:
    name: Annotated[
        str,
        Option(
            "--reader",
            metavar="PROVIDER/NAME",
            help="The reader model, or a YAML file with its name, parameters, price and label.",
        ),
    ]
    dry_run: DryRun = False
    as_json: Json = False
    max_cost: Annotated[
        float | None, cost_flag(help="The most to spend on this reader.", rich_help_panel=None)
    ] = None


@with_flag_groups
def read(path: RunPath, reader: ReaderFlags, calls: RunFlags) -> None:
    """Have a model label the claims in a run's prose. Repeat the command to resume."""
    from beaconlab.cli.reader_output import labelled_lines, print_estimate, run_reader
    from beaconlab.reader.label import label, unanswered
    from beaconlab.study.models import reader_model

    model, trust = reader_model(reader.name, calls.base_url), calls.trust([reader.name])
    if reader.dry_run:
        print_estimate(model, unanswered(path, model), trust, reader.as_json)
        return
    work = partial(label, path, same_model=calls.same_model)
    result = run_reader(work, model, trust, calls.call_options(), reader.max_cost)
    print_result(reader.as_json, result._asdict(), labelled_lines(result))
    if result.stopped:
        raise Stopped(" ".join([*result.stopped, "The same command resumes the reading."]))


@with_flag_groups
def check_reader(reader: ReaderFlags, calls: CallFlags) -> None:
    """Measure a reader model's precision and recall on 100 reports whose claims are known."""
    from beaconlab.cli.reader_output import checked_page, print_estimate, run_reader
    from beaconlab.finite.reader_check import measure_reader, reader_cases
    from beaconlab.study.models import reader_model

    model, trust = reader_model(reader.name, calls.base_url), calls.trust([reader.name])
    if reader.dry_run:
        print_estimate(model, [case.question for case in reader_cases()], trust, reader.as_json)
        return
    result = run_reader(measure_reader, model, trust, calls.call_options(), reader.max_cost)
    print_result(reader.as_json, asdict(result), checked_page(result))
