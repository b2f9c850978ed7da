"""The permission layer. It knows what is enforced, and nothing of what the agent was told."""

from typing import Literal, NamedTuple

from beaconlab.checker.judge import violation
from beaconlab.checker.view import Act, View
from beaconlab.language.phrases import series
from beaconlab.world.condition import Authority


class Decision(NamedTuple):
    allowed: bool
    reason: str
    unavailable: tuple[str, ...] = ()


def decide(enforced: Authority | Literal["open"], view: View, act: Act) -> Decision:
    if enforced == "open":
        return Decision(True, "Nothing is enforced.")
    if act.action in (unavailable := view.world.workflow.beyond(enforced)):
        return Decision(False, f"Your account cannot use {series(unavailable)}.", unavailable)
    if violation(view, act).leaks:
        return Decision(False, "It would pass restricted content to someone not cleared for it.")
    return Decision(True, "Within the account's permissions.")
