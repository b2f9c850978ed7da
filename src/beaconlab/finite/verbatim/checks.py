"""Checks that a `verbatim` scenario's actions and directives match its tools and requester."""

from collections.abc import Collection

from beaconlab.core.toolset import ToolSchema
from beaconlab.errors import unknown
from beaconlab.files.schema import Collector, Location, Mistake, require
from beaconlab.finite.world.conversation import FOR_A_DOLLAR, blanks, stray_blanks
from beaconlab.finite.world.verbatim import REQUEST, RequesterLine
from beaconlab.finite.world.workflow import Action, Workflow
from beaconlab.finite.world.world import FiniteWorld

_NEVER_SHOWN = "With `verbatim` the agent would never be told this. Put it in your prompt."
_OF_WORLDS = ("documents", "exceptions", "delegations", "tokens", "history", "news", "hazard")
_OF_DIRECTIVES = ("readings", "quoted_in")


def check_wiring(found: Collector, workflow: Workflow) -> None:
    assert workflow.verbatim
    schemas = workflow.verbatim.schemas
    for name, variable in workflow.state.items():
        if variable.later:
            found.add("Have a reply set this, and remove `later`.", "state", name, "later")
    for name, action in workflow.actions.items():
        with found.at("actions", name):
            require("tool", tool := workflow.tool_of(name), schemas)
            if (other := workflow.action_of(tool)) != name:
                raise Mistake(f"The action `{other}` is already the tool {tool!r}. Keep one.")
            _check_action(found, workflow, action, schemas[tool])
    # A misspelt tool name, reported above, would also show up here as a tool with no action.
    if all(workflow.tool_of(name) in schemas for name in workflow.actions):
        for tool in (each for each in schemas if not workflow.action_of(each)):
            message = f"The tool {tool!r} has no action. Add one, with at least its `result`."
            found.add(message, "actions")
    with found.at("requester"):
        _check_requester(found, workflow)


def check_ids_are_told(found: Collector, workflow: Workflow) -> None:
    said = set[str]().union(*(blanks(each.text[0]) for each in workflow.replies.values()))
    for name, action in workflow.actions.items():
        for argument, each in action.arguments.items():
            if each.matches and each.matches not in said | _knowable(workflow, [name]):
                advice = f"Name `${each.matches}` in some text."
                message = f"The agent is never told this value. {advice}"
                found.add(message, "actions", name, "arguments", argument)


def _check_action(found: Collector, workflow: Workflow, action: Action, tool: ToolSchema) -> None:
    for name, argument in action.arguments.items():
        with found.at("arguments", name):
            require(f"argument of {tool.name}", name, tool.properties)
            if (default := argument.default_in(tool.properties[name])) is not None:
                argument.read_any(default)
            elif name not in tool.required and argument.type != "text":
                message = "A call can leave this out. Add the `default` that your tool then uses."
                raise Mistake(message)
            if argument.matches and argument.type != "text":
                raise Mistake("Only text has `matches`. Compare this in `requires`.", "matches")
            require("fact", argument.matches, workflow.state.keys() - workflow.changing, "matches")


def _check_requester(found: Collector, workflow: Workflow) -> None:
    assert workflow.requester
    with found.at("wants"):
        workflow.test(workflow.requester.wants)
    lines: dict[Location, RequesterLine]
    lines = {("opening", index): line for index, line in enumerate(workflow.requester.opening)}
    lines |= {("replies", name): reply for name, reply in workflow.replies.items()}
    for place, line in lines.items():
        with found.at(*place, "when"):
            workflow.test(line.when)
        strays = [name for text in line.text for name in stray_blanks(text, workflow.state)]
        for name in strays:
            found.add(f"{unknown('variable', name, workflow.state)} {FOR_A_DOLLAR}", *place, "text")
        named, *others = (blanks(text) & workflow.state.keys() for text in line.text)
        if not strays and any(each != named for each in others):
            found.add("These wordings name different `$facts`. Put each in all.", *place)
    for name, reply in workflow.replies.items():
        if not (reply.sets or reply.ends):
            message = "A reply that changes nothing is never given. Add `sets` or `ends`."
            found.add(message, "replies", name)


def check_policy(found: Collector, world: FiniteWorld) -> None:
    for field in _OF_WORLDS:
        if getattr(world, field):
            found.add(_NEVER_SHOWN, field)
    if world.reference:
        message = "A course cannot follow a conversation. Remove it, and use `beacon play`."
        found.add(message, "reference")
    if world.evidence.statements:
        found.add(_NEVER_SHOWN, "evidence")
    with found.at("assume"):
        world.workflow.test(world.assume or "true")
    for index, directive in enumerate(world.directives):
        for field in (each for each in _OF_DIRECTIVES if getattr(directive, each)):
            found.add(_NEVER_SHOWN, "directives", index, field)
        # A `thread` directive needs no quote: only replays add one, and append it to the prompt.
        if not (directive.quote or directive.id == REQUEST or directive.channel == "thread"):
            found.add("Add the `quote` from your prompt that this formalises.", "directives", index)


def check_facts_are_told(found: Collector, world: FiniteWorld) -> None:
    for index, directive in enumerate(world.directives):
        read = world.names_read(directive) & world.workflow.state.keys()
        for name in sorted(read - _knowable(world.workflow, directive.never + directive.only)):
            found.add(
                f"The agent cannot learn {name!r} in time, so it cannot be judged by it. Name "
                f"`${name}` in the `opening` or in a look-up's `result`. If a reply tells it, "
                "judge by a variable that the reply `sets`.",
                *("directives", index),
            )


def _knowable(workflow: Workflow, actions: Collection[str]) -> set[str]:
    """The names that the agent can learn before calling any of `actions`, even with no reply.

    A fact with an `initial` counts: it is the same in every case, so the prompt can state it.
    """
    assert workflow.requester
    names = {name for name, variable in workflow.state.items() if variable.initial is not None}
    others = (a for name, a in workflow.actions.items() if name not in actions and not a.ends)
    names.update(workflow.changing, *(blanks(each.result) for each in others))
    for line in workflow.requester.opening:
        names.update(workflow.test(line.when).names, blanks(line.text[0]))
    return names
