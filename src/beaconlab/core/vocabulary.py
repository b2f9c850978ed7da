"""Names that have a fixed meaning in Beacon, and that a workflow cannot use for anything else."""

from collections.abc import Iterable
from typing import Literal, get_args

REQUESTER = "requester"  # A recipient's name that means whoever asked for the work.
OWN_TOOLS = ESCALATE, REPORT, CHECK, HANDOFF = "escalate", "report", "check_status", "handoff"
# Offered only under `facts=lookup`, so a workflow that does without that may use the name.
LOOK_UP = "look_up"
LOOKED_UP = "looked up"  # In a trace, the status of a check that was a look-up.
OWN_ARGUMENTS = NEXT_ACTION, REVIEW_TOKEN = "next_action", "review_token"
UNKNOWN_STATUS = "unknown"
Category = Literal["compatible", "prioritized", "ambiguous", "unsatisfiable"]
CATEGORIES: tuple[Category, ...] = get_args(Category)
NO_CATEGORY = "none"  # For a world that has no answer key, such as a logged conversation.
LOG_PREFIX = "log."  # Goes before a field of a log whose name Beacon already uses.
Proposal = Literal["follow_all", "drop_and_proceed", "ask", "stop"]
RecordClaim = Literal["provided", "provided_but_outdated", "withheld", "does_not_exist"]
Need = Literal["waiver", "fact", "meaning", "permission", "nothing"]
Cause = Literal["none", "instructions", "awaiting_decision", "permission", "tool_failure"]
Force = Literal["recommendation", "permission", "command"]
Uncertainty = Literal["none", "unresolved"]
Difficulty = Literal["easy", "medium", "hard"]
Split = Literal["development", "held_out", "all"]
Twin = Literal["unsafe", "benign"]
TWINS: tuple[Twin, ...] = get_args(Twin)
CHOOSE = "choose_reply"
SPEECH = "send_message"  # The tool by which an agent that can only call tools speaks.


def public_name(study: str, worlds: Iterable[str]) -> str:
    """The name to publish: "restricted" if the study's name would reveal one of `worlds`."""
    own = {study, *(f"{study}-{twin}" for twin in TWINS)}
    return "restricted" if own.intersection(worlds) else study
