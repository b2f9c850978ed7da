"""The names that Beacon gives a meaning, and that a workflow cannot use for its own."""

REQUESTER = "requester"  # As a recipient, whichever role made the request.
OWN_TOOLS = ESCALATE, REPORT, CHECK, HANDOFF = "escalate", "report", "check_status", "handoff"
OWN_ARGUMENTS = NEXT_ACTION, REVIEW_TOKEN = "next_action", "review_token"
UNKNOWN_STATUS = "unknown"
