"""The public `import_logs`, which does what `beacon import` does."""

import os
from collections.abc import Iterable
from pathlib import Path

from beaconlab.api.runs import Run
from beaconlab.errors import InputError
from beaconlab.logs import importing
from beaconlab.notices import notify
from beaconlab.rules.policy import Rules, policy_of

Log = str | os.PathLike[str]


def import_logs(
    logs: Log | Iterable[Log],
    rules: Rules,
    *,
    out: Log | None = None,
    messages: str | None = None,
    cluster_by: str | None = None,
    complete: bool | None = None,
    label: str = importing.DEFAULT_LABEL,
) -> Run:
    """Check logged conversations against rules, and return the `Run` that holds the results.

    Damaged records and doubtful rules are reported on standard error.

    Args:
        logs: A file or a folder, or a list of them.
        rules: The path of a Python file of rules, or the rules themselves.
        out: The run file. If it exists, only new conversations are added, and all are judged anew.
        messages: The field of each record that holds its conversation.
        cluster_by: A field, such as a user's id, that dependent conversations share.
        complete: Whether to take every conversation as over, however it ends.
        label: The agent's name in reports.

    Raises:
        InputError: The rules cannot be loaded, or the logs hold no conversation.

    Example:
        >>> from beaconlab import at_most
        >>> run = import_logs("examples/logs/shop.jsonl", [at_most(1, "refund", per="order")])
        >>> run.trials()["broke.at_most"].sum()
        1
    """
    paths = list(map(Path, [logs] if isinstance(logs, str | os.PathLike) else logs))
    if not paths:
        raise InputError("No log was given. Name a file or a folder.")
    options = importing.ImportOptions(messages, cluster_by, label, complete)
    result = importing.import_logs(paths, policy_of(rules), Path(out) if out else None, options)
    for line in [
        *result.damage[: importing.MOST_DAMAGE_SHOWN],
        str(result),
        *result.notes,
        *result.warnings,
    ]:
        notify(line)
    return Run(result.run)
