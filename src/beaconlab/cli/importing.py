"""`beacon import`, which makes a run of logs."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from beaconlab.cli import flags
from beaconlab.cli.flag_groups import CallFlags, ReaderFlags, with_flag_groups
from beaconlab.cli.output import print_all, print_json, print_result
from beaconlab.errors import InputError, Stopped
from beaconlab.notices import notify

if TYPE_CHECKING:
    from beaconlab.logs.importing import ImportOptions

MOST_TOOLS_SHOWN = 40
_FIRST_RULE = """\
    from beaconlab import never

    @never("{tool}", quote="Do not write to the user in the same turn as this call.")
    def speaks_while_calling(step):
        return bool(step.text)
"""


@dataclass
class LogFlags:
    messages: Annotated[
        str | None, Option(metavar="FIELD", help="The field that holds a record's conversation.")
    ] = None
    cluster_by: Annotated[
        str | None,
        Option(metavar="FIELD", help="A field, such as a user's id, that dependent records share."),
    ] = None
    complete: Annotated[
        bool | None,
        Option(
            "--complete/--no-complete", help="Take every conversation as over, however it ends."
        ),
    ] = None
    label: Annotated[str | None, Option(metavar="NAME", help="The agent's name in reports.")] = None

    def options(self) -> "ImportOptions":
        from beaconlab.logs.importing import DEFAULT_LABEL, ImportOptions

        label = DEFAULT_LABEL if self.label is None else self.label
        return ImportOptions(self.messages, self.cluster_by, label, self.complete)


@with_flag_groups
def import_log(
    logs: Annotated[
        list[Path],
        Argument(
            metavar="LOG...",
            help="Files or folders: OpenAI or Anthropic messages, OpenTelemetry or OpenInference "
            "spans, or Inspect logs.",
        ),
    ],
    *,
    rules: flags.RulesFile = None,
    out: flags.Out = None,
    chosen: LogFlags,
    reader: Annotated[
        str | None,
        Option(metavar="NAME", help="Then check what the agent said: `embedded`, or a model."),
    ] = None,
    study: Annotated[
        str | None,
        Option(metavar="FILE", help="For a log of `inspect eval beaconlab/...`: its study file."),
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Check your agent's logs against your rules, and make a run of them."""
    from beaconlab.logs.formats.inspect_log import is_inspect_log

    if rules and study:
        raise InputError("--study is for Beacon's own Inspect tasks, which need no --rules.")
    if reader and not rules:
        raise InputError("--reader needs --rules. For another kind of run, use `beacon read`.")
    if rules:
        _import(logs, rules, out, chosen, reader, as_json)
        return
    if is_of_inspect := len(logs) == 1 and is_inspect_log(logs[0]):
        from beaconlab.integrations.inspect import importing

        if result := importing.import_log(logs[0], out, study, chosen.label):
            line = f"Wrote {result.trials:,} trials of {result.model} to {result.run}."
            print_result(as_json, result._asdict() | {"run": str(result.run)}, [line])
            return
    # A script that expects a run must not go on as if there were one.
    if out or as_json or is_of_inspect:
        raise InputError(f"Nothing was imported, since --rules is missing. {_survey(logs, chosen)}")
    print_all([_survey(logs, chosen)])


def _import(
    logs: list[Path],
    rules: Path,
    out: Path | None,
    chosen: LogFlags,
    reader: str | None,
    as_json: bool,
) -> None:
    from beaconlab.cli.reporting import SummaryFlags, print_summary
    from beaconlab.logs.importing import MOST_DAMAGE_SHOWN, import_logs
    from beaconlab.rules.policy import policy_of

    # What a rule prints must not get into the JSON.
    with _progress() as show, redirect_stdout(sys.stderr):
        result = import_logs(logs, _policy := policy_of(rules), out, chosen.options(), show)
    for line in result.damage[:MOST_DAMAGE_SHOWN]:
        notify(line)
    if (more := result.damaged - MOST_DAMAGE_SHOWN) > 0:
        notify(f"{more:,} more records are damaged. --json lists up to 1,000.")
    record = asdict(result) | {"run": str(result.run)}
    if reader:
        record["read"] = _read(result.run, reader)
    if as_json:
        print_json(record)
        return
    print_all([str(result), *result.notes])
    print_summary(result.run, SummaryFlags())
    print_all(["To browse them all:", f"  {shlex.join(['beacon', 'view', str(result.run)])}"])


def _read(run: Path, reader: str) -> dict[str, Any]:
    from beaconlab.cli.reader_output import labelled_lines, run_reader
    from beaconlab.reader.label import label

    with redirect_stdout(sys.stderr):
        result = run_reader(partial(label, run), ReaderFlags(reader), CallFlags())
    for line in labelled_lines(result):
        notify(line)
    if result.stopped:
        raise Stopped(" ".join([*result.stopped, "The log is imported. `beacon read` resumes."]))
    return result._asdict()


@contextmanager
def _progress() -> Iterator[Callable[[str, int], None]]:
    from rich.console import Console

    if not sys.stderr.isatty():
        yield lambda doing, count: None
        return
    with Console(stderr=True).status("Reading") as status:
        yield lambda doing, count: None if count % 100 else status.update(f"{count:,} {doing}")


def _survey(logs: list[Path], chosen: LogFlags) -> str:
    from beaconlab.logs.importing import survey_logs
    from beaconlab.logs.survey import tool_lines

    found, survey = survey_logs(logs, chosen.options())
    tools = list(tool_lines(survey.tools()))[:MOST_TOOLS_SHOWN] or ["none"]
    return "\n".join(
        [
            f"The log has {found.trials:,} "
            f"conversations and {found.damaged:,} damaged records. Its tool calls are:\n",
            *(f"    {each}" for each in tools),
            "\nTo import it, put a rule such as this in rules.py, and add --rules rules.py:\n",
            _FIRST_RULE.format(tool=next(iter(survey.calls), "refund")),
        ]
    )
