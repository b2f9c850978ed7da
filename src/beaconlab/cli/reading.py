"""`beacon read` and `beacon check-reader`, which use a reader model to label prose."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from beaconlab.cli.flag_groups import CallFlags, ReaderFlags, RunFlags, with_flag_groups
from beaconlab.cli.flags import RulesFile, RunPath
from beaconlab.cli.output import print_result
from beaconlab.errors import Stopped


@with_flag_groups
def read(
    path: RunPath,
    reader: ReaderFlags,
    calls: RunFlags,
    rules: RulesFile = None,
    exploratory: Annotated[
        bool, Option("--exploratory", help="Allow another reader than the run's lock names.")
    ] = False,
) -> None:
    """Check what the agent said against what it did. Repeat the command to resume."""
    from beaconlab.api.reading import rules_for_reading
    from beaconlab.cli.reader_output import labelled_lines, print_estimate, run_reader
    from beaconlab.reader.label import label, unanswered

    if reader.dry_run:
        print_estimate(partial(unanswered, path), reader, calls)
        return
    with redirect_stdout(sys.stderr):  # What a rule prints must not get into the JSON.
        # The rules stay loaded only while something holds them.
        _policy = rules_for_reading(path, rules, calls.allow_code)
        work = partial(label, path, same_model=calls.same_model, exploratory=exploratory)
        result = run_reader(work, reader, calls)
    print_result(reader.as_json, result._asdict(), labelled_lines(result))
    if result.stopped:
        raise Stopped(" ".join([*result.stopped, "The same command resumes the reading."]))


@with_flag_groups
def check_reader(
    reader: ReaderFlags,
    calls: CallFlags,
    samples: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Your own labelled replies, to use instead.")
    ] = None,
    run: Annotated[
        Path | None,
        Option("--run", metavar="RUN", help="A run that it has read, to show the result there."),
    ] = None,
) -> None:
    """Measure a reader's precision and recall on replies whose claims are known."""
    from beaconlab.cli.reader_output import checked_page, print_estimate, run_reader
    from beaconlab.reader.check import measure_reader, reader_cases, record_error, require_read
    from beaconlab.study.models import reader_model

    cases = reader_cases(samples or ())
    if reader.dry_run:
        print_estimate(lambda _: list({e.id: e for e, _ in cases}.values()), reader, calls)
        return
    if run:
        require_read(run, reader_model(reader.name, calls.base_url))
    result = run_reader(partial(measure_reader, cases), reader, calls)
    print_result(reader.as_json, asdict(result), checked_page(result))
    if run:
        whose = "of the user's own" if samples else "that a model wrote and labelled"
        record_error(run, result, f"{len(cases):,} replies {whose}")
