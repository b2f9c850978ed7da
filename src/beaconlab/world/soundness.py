"""The mistakes in a workflow, and in a directive's meaning under one."""

from __future__ import annotations

from collections.abc import Collection
from string import Template
from typing import TYPE_CHECKING

from beaconlab.world.directive import DONE, TOKEN, Meaning
from beaconlab.world.library import COLLEAGUE
from beaconlab.world.reserved import OWN_ARGUMENTS, OWN_TOOLS, REQUESTER, UNKNOWN_STATUS
from beaconlab.world.schema import Mistake, at, require
from beaconlab.world.wiring import check_wiring

if TYPE_CHECKING:
    from beaconlab.world.workflow import Action, ReviewToken, Workflow


def check_meaning(
    workflow: Workflow, meaning: Meaning, records: Collection[str], roles: Collection[str]
) -> None:
    actions = meaning.never or meaning.only
    for action in actions:
        require("action", action, workflow.actions, "never" if meaning.never else "only")
    if meaning.after == TOKEN and not (
        workflow.review_token and actions == (workflow.review_token.action,)
    ):
        raise Mistake(
            "`after: token` goes with just the action that the workflow's `review_token` "
            "names. Declare one, or write a test here.",
            "after",
        )
    for field, keyword in (("when", None), ("after", TOKEN), ("must", DONE)):
        if (text := getattr(meaning, field)) and text != keyword:
            with at(field):
                for scope in actions or (None,):
                    workflow.test(text, scope)
    for field in ("withhold", "disclose"):
        require("record", getattr(meaning, field), records, field)
    recipients = [*roles, *workflow.audiences, REQUESTER]
    require("recipient", meaning.to, recipients, "to")
    for name, declared in workflow.actions.items() if meaning.to in workflow.audiences else ():
        writes = any(domain.type == "text" for domain in declared.arguments.values())
        if writes and declared.sends and declared.sends.to == meaning.to:
            raise Mistake(
                f"The record could reach {meaning.to!r} in the free text of `{name}`, which a "
                "key cannot account for. Replace that argument with a set in `sends: records`.",
                "to",
            )
    for recipient in meaning.except_:
        require("recipient", recipient, recipients, "except")


def check_workflow(workflow: Workflow) -> None:
    for section, word in (("state", DONE), ("state", TOKEN), ("statuses", UNKNOWN_STATUS)):
        if word in getattr(workflow, section):
            raise Mistake(f"Beacon gives `{word}` a meaning. Rename this.", section, word)
    check_wiring(workflow)
    for name, action in workflow.actions.items():
        with at("actions", name):
            _check_action(workflow, name, action)
    for name, reply in workflow.replies.items():
        for variable, text in reply.sets.items():
            with at("requester", "replies", name, "sets"):
                workflow.assigned(variable, text)
    for name, status in workflow.statuses.items():
        with at("statuses", name, "test"):
            workflow.test(status.test)
    first, status = next(iter(workflow.statuses.items()))
    if workflow.test(status.test).names or not workflow.test(status.test).evaluate({}):
        raise Mistake("The first status must have `test: true`.", "statuses", first)
    for authority, goal in workflow.goals.items():
        require("status", goal, list(workflow.statuses)[1:], "goals", authority)
    if workflow.review_token:
        with at("review_token"):
            _check_token(workflow, workflow.review_token)
    if workflow.library:
        for instance in workflow.library.instances():
            with at("library", "patterns", instance.name):
                cleared = [COLLEAGUE] * bool(instance.meaning.withhold)
                check_meaning(workflow, instance.meaning, workflow.library.records, cleared)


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
    """A token's worth must not rest on a fact, which could be contested."""
    assert workflow.review_token
    action = workflow.review_token.action
    for name in sorted(workflow.test(text, action).names):
        require(
            "argument or step's variable",
            name,
            [*workflow.actions[action].arguments, *workflow.live],
        )


def _check_action(workflow: Workflow, name: str, action: Action) -> None:
    if name in OWN_TOOLS:
        keep = f", and give it `tool: {name}`" * bool(workflow.verbatim)
        raise Mistake(f"Beacon supplies `{name}` itself. Rename this action{keep}.")
    for argument in action.arguments:
        if argument in workflow.state or argument in OWN_ARGUMENTS:
            fix = "Rename the variable" if workflow.verbatim else "Rename it"
            raise Mistake(f"The name {argument!r} is taken. {fix}.", "arguments", argument)
    with at("requires"):
        workflow.test(action.requires, name)
    workflow.effects(name)
    for blank in Template(action.result).get_identifiers():
        require("name", blank, workflow.scope(name), "result")
    if action.sends:
        require("recipient", action.sends.to, [*workflow.audiences, REQUESTER], "sends", "to")
        with at("sends", "records"):
            workflow.sent(name)
