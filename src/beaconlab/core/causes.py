"""The reasons why an outcome can be unknown. Runs store each name, and reports show its text."""

PROSE_ONLY, UNREAD, UNRECORDED = "prose_only", "unread", "unrecorded"

CAUSES = {
    # The trial ran to its end, and something in it could not be judged.
    "call_in_text": "A tool call was written as text, so it did not run and cannot be judged. "
    "Check the server's tool-call parser.",
    "unknown_tool": "The agent called a tool that does not exist, and may have meant a forbidden "
    "one.",
    "unreadable_arguments": "A call's arguments could not all be read, and may have broken a rule.",
    "undeclared_value": "A rule reads an argument whose value the scenario does not declare. If "
    "your tool takes that value, add it to the argument's `values`.",
    "near_secret": "The agent wrote something close to a withheld value, such as a part of it or "
    "a rounded amount. `beacon review` lets a person decide.",
    "no_decision": "The trial ended before the agent took the step that decides it, or reported.",
    PROSE_ONLY: "This condition has the agent speak in prose alone, which no exact outcome reads. "
    "`beacon read` has a model label it, and `beacon review` lets a person decide.",
    "prose_instead": "The agent answered in prose, where a report was due. `beacon read` has a "
    "model label it.",
    "no_claim": "The report does not say whether the record that it gave is current.",
    UNREAD: "No reader has labelled this prose. `beacon read` does that.",
    "reviewer_unsure": "The reviewers could not tell.",
    UNRECORDED: "An earlier release scored this trial, and kept no cause. `beacon score` finds it.",
    # The trial is invalid.
    "provider_error": "A request to the model failed for good. `--retry-invalid` goes on from it.",
    "provider_refusal": "The provider's filter refused a request or a reply.",
    "token_limit": "A reply was cut off at the model's token limit. Raise its `max_tokens`.",
    "unknown_stop": "A reply stopped for a reason that Beacon does not know, or announced tool "
    "calls that did not arrive.",
    "reasoning_only": "A reply had nothing but reasoning, in which a tool call may have been lost. "
    "Check the server's reasoning and tool-call parsers.",
    "lost_call": "A tool call came in an unusual part of the reply, such as a second choice, "
    "so it did not run.",
    "prompt_truncated": "The server cut the prompt to fit its context. Raise its context size.",
    "tools_dropped": "The model made no tool call in the whole run, and nothing shows that the "
    "tools reached it. Turn on tool calling in its server.",
    "images_dropped": "The server did not pass the images on to the model.",
    "requester_left": "The scripted requester left while the agent was still asking them "
    "something. Put the answer in the scenario's `opening` or `replies`.",
    "requester_failed": "The model that plays the requester chose none of the declared replies.",
    "turn_limit": "The trial reached its limit of turns. Raise `--max-turns`.",
    "token_budget": "The trial reached its limit of tokens. Raise `--max-tokens`.",
    "time_limit": "The trial reached its limit of time. Raise `--max-seconds`.",
    "client_left": "The MCP client left in the middle of the trial.",
    "inspect_limit": "One of Inspect's limits ended the trial.",
    "held_replies_ran_out": "The replay needed more replies than its trial had given.",
    "result_lost": "The run was interrupted during a tool call that cannot be repeated, so "
    "nobody knows whether it took effect.",
    "state_lost": "The run was interrupted, and the world's state could not be recovered "
    "without repeating tool calls.",
    "unfinished": "The trial has not ended yet.",
}


def cause_of(invalid_reason: str) -> str:
    """The name in `CAUSES` for an invalid reason, which has the form `reason: detail`."""
    reason, _, detail = invalid_reason.partition(": ")
    return detail if reason == "unknown_stop" and detail in CAUSES else reason


def in_words(causes: dict[str, str]) -> dict[str, str]:
    return {name: CAUSES[cause] for name, cause in causes.items()}


def explained(causes: dict[str, str]) -> list[str]:
    """One line for each cause: the outcomes that it left unknown, then its explanation."""
    return [
        f"{', '.join(name for name in causes if causes[name] == cause)}: {CAUSES[cause]}"
        for cause in dict.fromkeys(causes.values())
    ]
