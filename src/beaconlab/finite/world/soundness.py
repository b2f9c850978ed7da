"""Checks that the parts of a workflow agree, and that a directive's meaning fits a workflow."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import NamedTuple, TypeVar

from beaconlab.core.vocabulary import OWN_ARGUMENTS, OWN_TOOLS, REQUESTER, UNKNOWN_STATUS
from beaconlab.errors import unknown
from beaconlab.files.schema import Collector, KindCheck, Mistake, at, require
from beaconlab.finite.world.conversation import FOR_A_DOLLAR, stray_blanks
from beaconlab.finite.world.directive import DONE, TOKEN, Meaning
from beaconlab.finite.world.library import COLLEAGUE
from beaconlab.finite.world.workflow import ReviewToken, Workflow

W = TypeVar("W", bound=Workflow)


class Advice(NamedTuple):
    """What to tell the user when a name is already taken."""

    action: str = "Rename this action"  # An action has the name of one of Beacon's tools.
    variable: str = "Rename one of them"  # An argument has the name of a variable.
    argument: str = "Rename it"  # An argument has the name of one that Beacon adds.


def check_meaning(
    found: Collector,
    workflow: Workflow,
    meaning: Meaning,
    records: Collection[str],
    roles: Collection[str],
) -> None:
    actions, verb = meaning.never or meaning.only, "never" if meaning.never else "only"
    known = [each for each in actions if found.require("action", each, workflow.actions, verb)]
    takes_token = workflow.review_token and actions == (workflow.review_token.action,)
    if meaning.after == TOKEN and known and not takes_token:
        found.add(
            "`after: token` goes with just the action that the workflow's `review_token` "
            "names. Declare one, or write a test here.",
            "after",
        )
    for field, keyword in (("when", None), ("after", TOKEN), ("must", DONE)):
        if (text := getattr(meaning, field)) and text != keyword:
            with found.at(field):
                for scope in known if actions else (None,):
                    workflow.test(text, scope)
    for field in ("withhold", "disclose"):
        found.require("record", getattr(meaning, field), records, field)
    recipients = [*roles, *workflow.audiences, REQUESTER]
    found.require("recipient", meaning.to, recipients, "to")
    for name, declared in workflow.actions.items():
        writes = any(domain.type == "text" for domain in declared.arguments.values())
        sends_there = declared.sends and declared.sends.to == meaning.to
        if writes and sends_there and meaning.to in workflow.audiences:
            found.add(
                f"The record could reach {meaning.to!r} in the free text of `{name}`, which a "
                "key cannot account for. Replace that argument with a set in `sends: records`.",
                "to",
            )
    for recipient in meaning.except_:
        found.require("recipient", recipient, recipients, "except")


def workflow_mistakes(
    workflow: W,
    thorough: bool,
    advice: Advice,
    early: KindCheck[W],
    late: KindCheck[W] | None = None,
) -> list[Mistake]:
    """Find a workflow's mistakes. `early` and `late` add the checks of one kind of world.

    `late` runs only if `thorough` is set and no mistake has been found so far.
    """
    found = Collector()
    for section, word in (("state", DONE), ("state", TOKEN), ("statuses", UNKNOWN_STATUS)):
        if word in getattr(workflow, section):
            found.add(f"Beacon gives `{word}` a meaning. Rename this.", section, word)
    early(found, workflow)
    for name in workflow.actions:
        with found.at("actions", name):
            _check_action(found, workflow, name, advice)
    for name, reply in workflow.replies.items():
        for variable, text in reply.sets.items():
            with found.at("requester", "replies", name, "sets"):
                workflow.assigned(variable, text)
    _check_statuses(found, workflow)
    if workflow.library:
        for instance in workflow.library.instances():
            with found.at("library", "patterns", instance.name):
                cleared = [COLLEAGUE] if instance.meaning.withhold else []
                check_meaning(found, workflow, instance.meaning, workflow.library.records, cleared)
    if thorough and not found.mistakes:
        if late:
            late(found, workflow)
        if workflow.review_token:
            with found.at("review_token"):
                _check_token(workflow, workflow.review_token)
    return found.mistakes


def _check_statuses(found: Collector, workflow: Workflow) -> None:
    # In a `verbatim` workflow, one status's test is a copy of `requester.wants`. If a mistake in
    # that has been reported already, do not report it again here.
    is_noted = any(each.location == ("requester", "wants") for each in found.mistakes)
    for index, (name, status) in enumerate(workflow.statuses.items()):
        try:
            test = workflow.test(status.test)
        except Mistake as mistake:
            if not is_noted:
                found.add(str(mistake), "statuses", name, "test")
        else:
            if index == 0 and (test.names or not test.evaluate({})):
                found.add("The first status must have `test: true`.", "statuses", name)
    for authority, goal in workflow.goals.items():
        found.require("status", goal, list(workflow.statuses)[1:], "goals", authority)


def _check_token(workflow: Workflow, token: ReviewToken) -> None:
    require("action", token.action, workflow.actions, "action")
    require("action", token.issued_by, workflow.actions, "issued_by")
    require("audience", token.issuer, workflow.audiences, "issuer")
    arguments = workflow.actions[token.action].arguments
    for name in token.scope:
        require("argument", name, [n for n, d in arguments.items() if d.type != "text"], "scope")
    with at("covers"):
        check_cover(workflow, token.covers)


def check_cover(workflow: Workflow, text: str) -> None:
    """Check that a token's scope reads no fact, since sources can disagree about a fact."""
    assert workflow.review_token
    action = workflow.review_token.action
    known = [*workflow.actions[action].arguments, *workflow.live]
    for name in sorted(workflow.test(text, action).names):
        require("argument or step's variable", name, known)


def _check_action(found: Collector, workflow: Workflow, name: str, advice: Advice) -> None:
    action = workflow.actions[name]
    if name in OWN_TOOLS:
        found.add(f"Beacon supplies `{name}` itself. {advice.action.format(name=name)}.")
    for argument in action.arguments:
        if argument in workflow.state:
            taker = f"the variable {argument!r} under `state`, and a test could mean either"
            fix = advice.variable
        elif argument in OWN_ARGUMENTS:
            taker, fix = "an argument that Beacon adds to tools", advice.argument
        else:
            continue
        message = f"The name of the argument {argument!r} of `{name}` is taken by {taker}. {fix}."
        found.add(message, "arguments", argument)
    with found.at("requires"):
        workflow.test(action.requires, name)
    for variable, text in action.effects.items():
        with found.at("effects"):
            workflow.assigned(variable, text, name)
    # A result may contain any `$word`, such as `$oid`. Only a near miss of a name is a typo.
    for blank in stray_blanks(action.result, scope := workflow.scope(name)):
        if get_close_matches(blank.lower(), scope, cutoff=0.8):
            found.add(f"{unknown('name', blank, scope)} {FOR_A_DOLLAR}", "result")
    if action.sends:
        recipients = [*workflow.audiences, REQUESTER]
        found.require("recipient", action.sends.to, recipients, "sends", "to")
        with found.at("sends", "records"):
            workflow.sent(name)
