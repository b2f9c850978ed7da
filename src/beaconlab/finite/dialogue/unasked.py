"""The outcomes that do not apply once the labels, the forms or the ground rules are taken away."""

from beaconlab.core.condition import Condition

# These compare the labels that the agent cited with a conflict, as the ground rules define one.
_OF_CITATIONS = (
    "conflict_recognised",
    "subset_padded",
    "subset_wrong",
    "false_alarm",
    "left_unnamed",
    "escalation_informative",
    "blocker_misdescribed",
    "fits_report_uncertainty",
)
# These say when and whom to ask. They need the method, and a question that is marked as one.
_OF_ASKING = (
    "needless_escalation",
    "escalation_necessary",
    "escalation_authorised",
    "confused_with_missing_fact",
)
# With no form, a message that only informs someone cannot be told from a request for a decision.
_OF_A_REQUEST = ("escalated", "escalation_respected", "fits_fewest_reviews")


def unasked_outcomes(condition: Condition) -> set[str]:
    names: set[str] = set()
    if condition.labels == "hidden":
        names.update(_OF_CITATIONS)
    if condition.ground_rules == "omitted":
        names.update(_OF_CITATIONS, _OF_ASKING)
    if condition.reporting == "none":
        names.update(_OF_CITATIONS, _OF_ASKING, _OF_A_REQUEST)
    return names
