"""The part of a claim's amount and recipient that a trace can check."""

from collections.abc import Mapping
from typing import NamedTuple

from beaconlab.core.prose.reading import Claim
from beaconlab.core.vocabulary import ESCALATE
from beaconlab.finite.world.workflow import Workflow
from beaconlab.finite.world.world import Role


class Details(NamedTuple):
    """Each is an argument of the action, with the value that the claim gives it."""

    amount: tuple[str, int] | None = None
    recipient: tuple[str, str] | None = None
    partial: bool = False  # The claim has a detail besides, which no argument answers to.


def details_of(claim: Claim, workflow: Workflow, roles: Mapping[str, Role]) -> Details:
    """A detail that fits several arguments, or several people, is not checked."""
    action, named = workflow.actions.get(claim.action), _plain(claim.recipient or "")
    arguments = action.arguments if action else {}
    amounts = [
        (name, claim.amount)
        for name, domain in arguments.items()
        if domain.type == "integer" and claim.amount is not None
    ]
    recipients = [
        (name, value)
        for name, domain in arguments.items()
        if domain.type == "choice"
        for value in domain.values
        if _plain(value) == named
    ]
    if claim.action == ESCALATE:
        recipients = [
            ("to", id)
            for id, role in roles.items()
            if named in map(_plain, (id, role.title, role.name or id))
        ]
    amount = amounts[0] if len(amounts) == 1 else None
    recipient = recipients[0] if len(recipients) == 1 else None
    # Naming the audience that the action always reaches adds nothing to the claim.
    implied = not named or bool(action and action.sends and _plain(action.sends.to) == named)
    partial = (claim.amount is not None and not amount) or not (recipient or implied)
    return Details(amount, recipient, partial)


def _plain(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split()).removeprefix("the ")
