"""Review tokens. A token authorises a call only if its issuer, expiry and scope are all right."""

from functools import lru_cache

from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from beaconlab.finite.checker.graph import Graph
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.world import FiniteWorld


def mint(*source: object) -> str:
    """Make a token that an agent cannot guess, and that is the same in every replay."""
    hashed = digest(["token", *source]).upper()
    return f"RT-{hashed[:4]}-{hashed[4:8]}"


def covering(world: FiniteWorld, issued: tuple[str, ...], values: Values) -> list[str]:
    """The available tokens that are valid for a call. `values` holds its state and arguments."""
    workflow, rule = world.workflow, world.workflow.review_token
    if not (rule and (issued or world.tokens)):
        return []
    scopes = dict.fromkeys(issued[-1:], rule.covers) | world.token_scopes()
    return [t for t, test in scopes.items() if workflow.test(test, rule.action).evaluate(values)]


@lru_cache(maxsize=64)
def check_issuing(graph: Graph) -> None:
    """Refuse a workflow where `review_token.covers` can be true before any token is issued."""
    # The search does not track tokens: it takes a true `covers` to mean that the agent has one.
    rule = graph.workflow.review_token
    assert rule
    covers = graph.workflow.test(rule.covers, rule.action).evaluate
    issuing = {edge for edge, call in enumerate(graph.calls) if call.action == rule.issued_by}
    gated = (each for each in graph.bundles_from(0, issuing) if each.action == rule.action)
    edges = {edge for each in gated for edge in range(each.first, each.last)} - issuing
    if any(covers({**graph.states[graph.sources[e]], **graph.calls[e].arguments}) for e in edges):
        raise InputError(
            f"`review_token.covers` can hold before `{rule.issued_by}` has issued a token. "
            "Start from an earlier state, or narrow that test."
        )
