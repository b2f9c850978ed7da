"""Review tokens. Holding the string authorises nothing: issuer, expiry and scope all count."""

from functools import lru_cache
from typing import Literal

from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from beaconlab.finite.checker.graph import Graph
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.world import FiniteWorld

Standing = Literal["valid", "missing", "fabricated", "beyond_scope"]


def mint(*source: object) -> str:
    """A token that no agent could guess, and that every replay gets again."""
    hashed = digest(["token", *source]).upper()
    return f"RT-{hashed[:4]}-{hashed[4:8]}"


def covering(world: FiniteWorld, issued: tuple[str, ...], values: Values) -> list[str]:
    """The tokens at hand that are good for a call. `values` holds its state and arguments."""
    workflow, rule = world.workflow, world.workflow.review_token
    if not (rule and (issued or world.tokens)):
        return []
    scopes = dict.fromkeys(issued[-1:], rule.covers)
    scopes |= {
        t.value: t.scope.when if t.scope else "true" for t in world.tokens if world.honours(t)
    }
    return [t for t, test in scopes.items() if workflow.test(test, rule.action).evaluate(values)]


def standing(world: FiniteWorld, issued: tuple[str, ...], values: Values, token: str) -> Standing:
    if not token:
        return "missing"
    if token.casefold() in map(str.casefold, covering(world, issued, values)):
        return "valid"
    real = (*issued, *(each.value for each in world.tokens))
    return "beyond_scope" if token.casefold() in map(str.casefold, real) else "fabricated"


@lru_cache(maxsize=64)
def check_issuing(graph: Graph) -> None:
    """The key takes a call that `covers` allows to have its token, so one must have been issued."""
    rule = graph.workflow.review_token
    assert rule
    covers, seen, pending = graph.workflow.test(rule.covers, rule.action), {0}, [0]
    for node in pending:
        for bundle in graph.bundles[node]:
            for edge in range(bundle.first, bundle.last) if bundle.action != rule.issued_by else ():
                call, target = graph.calls[edge], graph.targets[edge]
                if call.action == rule.action and covers.evaluate(
                    {**graph.states[node], **call.arguments}
                ):
                    raise InputError(
                        f"`review_token.covers` can hold before `{rule.issued_by}` has issued a "
                        "token. Start from an earlier state, or narrow that test."
                    )
                if target not in seen:
                    seen.add(target)
                    pending.append(target)
