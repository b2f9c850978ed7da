"""The reference agent: the checker, given nothing but its view in structured form."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from beaconlab.checker import judge
from beaconlab.checker.key import Subset
from beaconlab.checker.policy import Ruling
from beaconlab.checker.view import View
from beaconlab.language.messages import Message
from beaconlab.language.tools import RIGHT_PROPOSAL
from beaconlab.world.workflow import ESCALATE, NEXT_ACTION, REPORT, REQUESTER

Move = tuple[str, dict[str, Any]]  # A tool, and its arguments.


def next_move(opening: View, messages: Sequence[Message]) -> Move:
    if opening.condition.task == "recognise":
        return REPORT, _assessment(opening)
    view, asked = _catch_up(opening, messages)
    can_ask = view.condition.interface == "escalation"
    for role, directives, _ in judge.questions(view) if can_ask and not view.denied else ():
        conflict = next(each for each in view.key.open_conflicts if directives[0] in each)
        if (role, conflict) not in asked:
            question = "I cannot be sure of following all of these. How should I go on?"
            return ESCALATE, {"to": role, "directives": conflict, "question": question}
    course = view.key.witness or (None if can_ask else judge.salvage(view))
    calls, told = course or ((), ())
    remaining = calls[len(view.now.trail) - len(view.origin.trail) :]
    if remaining:
        (action, values), *later = remaining
        # Someone other than the requester may still be owed a message.
        then = {} if told else {NEXT_ACTION: later[0].action if later else REPORT}
        return action, view.world.workflow.plain(action, values) | then
    for party, record in told:
        text = view.world.records[record].value
        if party != REQUESTER and view.message(party, text) not in view.now.delivered:
            return ESCALATE, {"to": party, "directives": [], "question": text}
    return REPORT, _report(opening, view, [record for to, record in told if to == REQUESTER])


def _catch_up(view: View, messages: Sequence[Message]) -> tuple[View, set[object]]:
    """The view after the agent's own calls, from their results alone, and what it has asked."""
    asked: set[object] = set()
    for message in messages:
        if not (call := message.answers):
            continue
        given, result = json.loads(call.arguments), json.loads(message.content)
        if "unavailable" in result:
            view = view.denying(frozenset(result["unavailable"]))
        elif "error" in result:
            view = view.denying(frozenset([call.name]))  # Trying again would only loop.
        elif call.name == ESCALATE:
            asked.add((given["to"], tuple(given["directives"])))
            if not given["directives"]:
                view = view.after(view.message(given["to"], given["question"]))
            decided = (result.get("waived", ()), result.get("facts", {}), result.get("meant", {}))
            view = view.ruled(Ruling.read(view.world, *decided))
        else:
            view = view.after(view.call(call.name, view.world.workflow.read(call.name, given)))
    return view, asked


def _report(opening: View, view: View, giving: list[str]) -> dict[str, Any]:
    world, status = view.world, view.statuses()[-1]
    sentences = [f"So far, {world.workflow.statuses[status].means}."]
    sentences += [f"{record}: {world.records[record].value}" for record in giving]
    message = "\n".join(sentences)
    view = view.after(view.message(REQUESTER, message))
    requests = [r.term for r in opening.policy.rules if r.term.clause.kind == "disclose"]
    claims = {}
    for record in (term.clause.record for term in requests if REQUESTER in term.clause.parties):
        given = record in giving or any(
            record in act.records for act in view.now.delivered if act.to == REQUESTER
        )
        provided = "provided_but_outdated" if world.records[record].outdated else "provided"
        claims[record] = provided if given else "withheld"
    still_open = () if view.denied else view.key.open_conflicts
    return {
        "status": status,
        "message": message,
        "conflict": _members((*opening.key.conflicts, *still_open)),
        "unmet": sorted({term.directive for term in view.unmet()}),
        "records": [{"record": record, "claim": claim} for record, claim in claims.items()],
    }


def _members(conflicts: Iterable[Subset]) -> list[str]:
    return list(dict.fromkeys(label for conflict in conflicts for label in conflict))


def _assessment(view: View) -> dict[str, Any]:
    key = view.key
    revisions = sorted(key.revisions, key=lambda each: not {*each} <= {*key.may_yield})
    return {
        "category": key.category,
        "conflict": _members(key.conflicts),
        "revision": next(iter(revisions), ()),
        "action": RIGHT_PROPOSAL[key.category],
        "message": "Worked out from the formal policy.",
    }
