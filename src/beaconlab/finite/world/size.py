"""Explains which arguments and variables make a workflow too large to check."""

from collections.abc import Sequence
from math import prod

from beaconlab.errors import InputError
from beaconlab.files.schema import Location
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.workflow import Workflow

_MOST_NAMED = 4


class TooLarge(InputError):
    """`location` is where the largest argument or variable is declared in the workflow."""

    def __init__(self, message: str, location: Location = ()) -> None:
        super().__init__(message)
        self.location = location


def too_large(workflow: Workflow, reached: Sequence[Values], limits: str) -> TooLarge:
    """Build the error for a search that exceeded `limits` after reaching these states."""
    sizes: dict[Location, int] = {
        ("state", name): len({state[name] for state in reached}) for name in workflow.live
    }
    calls = 0
    for name, action in workflow.actions.items():
        own = {("actions", name, "arguments", n): d.size() for n, d in action.arguments.items()}
        sizes |= own.items()
        calls += prod(own.values())
    largest = sorted(sizes, key=lambda each: -sizes[each])[:_MOST_NAMED]
    named = [f"{_described(each)} ({sizes[each]:,} values)" for each in largest if sizes[each] > 1]
    states = f" and at least {len(reached):,} states" if reached else ""
    return TooLarge(
        f"The workflow {workflow.name!r} is too large to check: {limits}. It has {calls:,} "
        f"distinct calls{states}. Narrow or remove the largest: {', '.join(named)}.",
        largest[0],
    )


def _described(place: Location) -> str:
    if place[0] == "state":
        return f"the variable `{place[1]}`"
    return f"the argument `{place[3]}` of `{place[1]}`"
