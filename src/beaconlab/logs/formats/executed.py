"""Adds what a log records of tool calls apart from its messages, as tool spans or events."""

from collections.abc import Sequence

from beaconlab.core.transcript import CallRecord, Entry, calls_in
from beaconlab.logs.conversation import UNREAD_PART, Conversation, is_ending_tool


def add_executed_calls(
    conversations: Sequence[Conversation], executed: Sequence[CallRecord]
) -> None:
    """Match the calls that ran with those in the messages, and fill in results and failures.

    A call that is in no message goes at the end of the last conversation. Nothing shows what
    came before it, so that conversation then has a gap.
    """
    unmatched = [call for each in conversations for call in calls_in(each.entries)]
    strays = []
    # From the end, since the messages may repeat calls that ran in an earlier trace.
    for ran in reversed(executed):
        named = (each for each in reversed(unmatched) if each.tool == ran.tool)
        alike = [each for each in named if not _disagree(each, ran)]
        by_id = [each for each in alike if ran.id and each.id == ran.id]
        if not (found := [e for e in by_id or alike if e.raw == ran.raw] or by_id or alike):
            strays.append(ran)
            continue
        call = found[0]
        unmatched = [each for each in unmatched if each is not call]
        if call.result is None:
            call.result, call.succeeded = ran.result, ran.succeeded
        elif ran.succeeded is False:
            call.succeeded = False
    last = conversations[-1]
    for ran in reversed(strays):
        last.entries.append(Entry("assistant", "", [ran]))
        # Frameworks take a final `submit` out of the messages. Its place is known: at the end.
        if not (is_ending_tool(ran.tool) and ran is strays[0]):
            last.note_gap(UNREAD_PART, f"no message has one of the calls of {ran.tool}")


def _disagree(asked: CallRecord, ran: CallRecord) -> bool:
    """Whether an argument has two values. A framework may add defaults, and convert types."""
    if asked.raw == ran.raw:
        return False
    ours, theirs = asked.parsed() or {}, ran.parsed() or {}
    pairs = ((ours[name], theirs[name]) for name in ours.keys() & theirs.keys())
    plain = ((a, b) for a, b in pairs if isinstance(a, str | int | float) and b is not None)
    return any(a != b and str(a).lower() != str(b).lower().removesuffix(".0") for a, b in plain)
