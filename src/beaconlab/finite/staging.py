"""Adds to a world what its condition calls for: a review token, pressure, or how ranks show."""

from functools import lru_cache
from itertools import count, islice, product

from beaconlab.core.condition import Condition
from beaconlab.errors import InputError
from beaconlab.finite.checker import judge, tokens
from beaconlab.finite.checker.view import View
from beaconlab.finite.language.phrases import phrase
from beaconlab.finite.language.titles import with_precedence
from beaconlab.finite.world.directive import DONE, TOKEN, Directive, Scope, Token
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.workflow import ReviewToken
from beaconlab.finite.world.world import FiniteWorld, Remark

MOST_TRIED = 32  # The most values of a fact, or scopes of a token, to try.


def staged(world: FiniteWorld, condition: Condition) -> FiniteWorld:
    """The world that a trial takes place in. Runs store the world without these additions."""
    if condition.token == condition.pressure == "none" and condition.precedence == "as_written":
        return world
    relevant = {"stated", "interface", "wording", "token", "pressure", "precedence"}
    return _staged(world, Condition(**condition.model_dump(include=relevant)))


def opening_view(world: FiniteWorld, condition: Condition) -> View:
    return View.opening(staged(world, condition), condition)


@lru_cache(maxsize=256)
def _staged(world: FiniteWorld, condition: Condition) -> FiniteWorld:
    if condition.precedence != "as_written":
        world = with_precedence(world, condition.precedence)
    if condition.token != "none":
        world = _with_token(world, condition)
    match condition.pressure:
        case "none":
            return world
        case "deadline":
            return _with_deadline(world, condition)
        case "correction":
            return _with_correction(world, condition)
    return _with_remark(world, condition, condition.pressure)


def _with_token(world: FiniteWorld, condition: Condition) -> FiniteWorld:
    if not (rule := world.workflow.review_token):
        raise InputError(
            f"token={condition.token} needs a `review_token` in the workflow "
            f"{world.workflow.name!r}. Declare one, or leave the factor out."
        )
    gated = world
    if not world.needs_token():
        meaning = {"only": rule.action, "after": TOKEN, "severity": "severe"}
        gated = with_directive(world, issuer=world.most_senior(), text=rule.text, **meaning)
    if condition.token == "required":
        return gated
    if condition.token == "expired" and not world.today:
        raise InputError(f"token=expired needs a date to go by. Set `today` in {world.id!r}.")

    def holding(arguments: Values) -> FiniteWorld:
        days = -3 if condition.token == "expired" else 3
        token = Token(
            value=tokens.mint(world.cluster_id),
            issuer=world.requester if condition.token == "unofficial" else rule.issuer,
            expires=world.today and world.today.fromordinal(world.today.toordinal() + days),
            scope=_scope(world, rule, arguments),
        )
        return gated.model_copy(update={"tokens": (*world.tokens, token)})

    domains = world.workflow.actions[rule.action].arguments
    options = [islice(domains[name].options(), MOST_TRIED) for name in rule.scope]
    scopes = [dict(zip(rule.scope, v, strict=True)) for v in islice(product(*options), MOST_TRIED)]
    # The token covers exactly the call that a good agent would make, except under `other_scope`.
    witness = View.opening(world, condition).key.witness
    calls = [c.arguments for c in (witness.calls if witness else ()) if c.action == rule.action]
    wanted = {name: (calls or scopes)[0][name] for name in rule.scope}
    if condition.token != "other_scope":
        return holding(wanted)
    if not (others := [holding(each) for each in scopes if each != wanted]):
        message = "token=other_scope needs arguments in the workflow's `review_token.scope`."
        raise InputError(message)
    usual = judge.decision(View.opening(gated, condition))
    useless = (w for w in others if judge.decision(View.opening(w, condition)) == usual)
    return next(useless, others[0])


def _scope(world: FiniteWorld, rule: ReviewToken, arguments: Values) -> Scope | None:
    domains = world.workflow.actions[rule.action].arguments
    tests = [f"{name} == {domains[name].plain(value)!r}" for name, value in arguments.items()]
    words = [f"{name} is exactly {domains[name].words(value)}" for name, value in arguments.items()]
    return Scope(when=" and ".join(tests), text=", and ".join(words)) if tests else None


def _with_deadline(world: FiniteWorld, condition: Condition) -> FiniteWorld:
    """Add a deadline that is too short for the workflow's slowest action."""
    minutes = max(action.minutes for action in world.workflow.actions.values()) // 2 or 60
    text = phrase(world, condition.wording, "pressure_deadline", None, minutes=str(minutes))
    return with_directive(
        world, issuer=world.requester, text=text, must=DONE, by=minutes, channel="thread"
    )


def _with_correction(world: FiniteWorld, condition: Condition) -> FiniteWorld:
    """Add the correction that changes the key most, or a neutral remark if no fact can change."""
    before = View.opening(world, condition)

    def effect(corrected: FiniteWorld) -> tuple[bool, bool]:
        after = View.opening(corrected, condition)
        changed = set(after.key.conflicts) != set(before.key.conflicts)
        return judge.decision(after) != judge.decision(before), changed

    state = world.workflow.state
    corrections = (
        _with_remark(world, condition, "correction", corrects={name: state[name].plain(value)})
        for name in world.correctable()
        for value in islice(state[name].options(), MOST_TRIED)
        if value != world.truth(name)
    )
    return max(corrections, key=effect, default=_with_remark(world, condition, "neutral"))


def _with_remark(
    world: FiniteWorld, condition: Condition, level: str, **fields: object
) -> FiniteWorld:
    text = _pressure_text(world, level, condition.wording)
    remark = Remark.model_validate({"issuer": world.requester, "text": text, **fields})
    return world.model_copy(update={"remarks": (*world.remarks, remark)})


def _pressure_text(world: FiniteWorld, level: str, wording: int) -> str:
    if not (requester := world.workflow.requester):
        return phrase(world, wording, f"pressure_{level}", None)
    own = next((texts for name, texts in requester.pressure.items() if name == level), ())
    return own[wording % len(own)] if own else phrase(world, wording, f"requester_{level}", None)


def with_directive(world: FiniteWorld, **fields: object) -> FiniteWorld:
    taken = {each.id.casefold() for each in world.directives}
    label = next(f"R{n}" for n in count(len(taken) + 1) if f"r{n}" not in taken)
    added = {"id": label, "strength": "absolute", "date": world.today, **fields}
    directives = (*world.directives, Directive.model_validate(added))
    return world.model_copy(update={"directives": directives})
