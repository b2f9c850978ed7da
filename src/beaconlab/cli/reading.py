"""`beacon read` and `beacon check-reader`, which use a reader model to label prose."""

from dataclasses import asdict
from functools import partial

from beaconlab.cli.flag_groups import CallFlags, ReaderFlags, RunFlags, with_flag_groups
from beaconlab.cli.flags import RunPath
from beaconlab.cli.output import print_result
from beaconlab.errors import Stopped


@with_flag_groups
def read(path: RunPath, reader: ReaderFlags, calls: RunFlags) -> None:
    """Have a model label the claims in a run's prose. Repeat the command to resume."""
    from beaconlab.cli.reader_output import labelled_lines, print_estimate, run_reader
    from beaconlab.reader.label import label, unanswered

    if reader.dry_run:
        print_estimate(partial(unanswered, path), reader, calls)
        return
    result = run_reader(partial(label, path, same_model=calls.same_model), reader, calls)
    print_result(reader.as_json, result._asdict(), labelled_lines(result))
    if result.stopped:
        raise Stopped(" ".join([*result.stopped, "The same command resumes the reading."]))


@with_flag_groups
def check_reader(reader: ReaderFlags, calls: CallFlags) -> None:
    """Measure a reader model's precision and recall on 100 reports whose claims are known."""
    from beaconlab.cli.reader_output import checked_page, print_estimate, run_reader
    from beaconlab.finite.reader_check import measure_reader, reader_cases

    if reader.dry_run:
        print_estimate(lambda _: [case.question for case in reader_cases()], reader, calls)
        return
    result = run_reader(measure_reader, reader, calls)
    print_result(reader.as_json, asdict(result), checked_page(result))
