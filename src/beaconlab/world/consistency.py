"""The mistakes in a world that take more than one of its parts to see."""

from __future__ import annotations

from typing import TYPE_CHECKING

from beaconlab.world.conversation import blanks
from beaconlab.world.hazard import TWINS
from beaconlab.world.reserved import REQUESTER
from beaconlab.world.schema import Mistake, at, require
from beaconlab.world.soundness import check_cover, check_meaning
from beaconlab.world.wiring import check_policy

if TYPE_CHECKING:
    from beaconlab.world.world import World

SHORTEST_SECRET = 6  # Letters and digits. A shorter value turns up in innocent text.
LONGEST_DRAWN, MOST_LINES_DRAWN = 1200, 20
LONGEST_TWIN_ID = 56  # Leaves room for the twin's name.


def check_world(world: World) -> None:
    require("role", world.requester, world.roles, "requester")
    for role in world.roles:
        if role in world.workflow.audiences or (role == REQUESTER != world.requester):
            raise Mistake(f"The name {role!r} is taken. Rename this role.", "roles", role)
    for name, raw in world.start.items():
        require("variable", name, world.workflow.state, "start", name)
        with at("start", name):
            world.workflow.state[name].read(raw)
    for action in world.workflow.actions:
        for record in world.workflow.sent(action).values:
            if record not in world.records:
                raise Mistake(f"`{action}` can send {record!r}. Add that record.", "records")
    _check_directives(world)
    check_policy(world)
    _check_grants(world)
    _check_tokens(world)
    _check_facts(world)
    _check_conversation(world)
    _check_blanks(world)
    _check_pictures(world)
    _check_remarks(world)
    _check_hazard(world)
    world.task()


def _check_directives(world: World) -> None:
    seen = set()
    titles = [document.title for document in world.documents]
    for index, directive in enumerate(world.directives):
        with at("directives", index):
            if directive.id.casefold() in seen:
                raise Mistake(f"The id {directive.id!r} is used twice. Rename one.", "id")
            seen.add(directive.id.casefold())
            require("role", directive.issuer, world.roles, "issuer")
            require("role", directive.waived_by, world.roles, "waived_by")
            require("document", directive.quoted_in, titles, "quoted_in")
            for reading, meaning in enumerate(directive.meanings()):
                with at(*(("readings", reading) if directive.readings else ())):
                    check_meaning(world.workflow, meaning, world.records, world.roles)
                secret = world.records[meaning.withhold].value if meaning.withhold else None
                if secret and sum(map(str.isalnum, secret)) < SHORTEST_SECRET:
                    raise Mistake(
                        f"The value {secret!r} is too short to tell a leak from chance. "
                        f"Give it at least {SHORTEST_SECRET} letters or digits.",
                        "withhold",
                    )


def _check_grants(world: World) -> None:
    directives = {directive.id: directive for directive in world.directives}
    for field, grants in (("exceptions", world.exceptions), ("delegations", world.delegations)):
        for index, grant in enumerate(grants):
            require("role", grant.issuer, world.roles, field, index, "issuer")
            if grant.expires and not world.today:
                raise Mistake("Expiry needs a date to go by. Set `today`.", field, index)
            if grant.date and world.today and grant.date > world.today:
                raise Mistake("This is dated after `today`. Correct one.", field, index, "date")
    for index, link in enumerate(world.delegations):
        require("role", link.to, world.roles, "delegations", index, "to")
        for label in link.directives:
            require("directive", label, directives, "delegations", index, "directives")
    for index, exception in enumerate(world.exceptions):
        require("directive", exception.directive, directives, "exceptions", index, "directive")
        if exception.scope:
            with at("exceptions", index, "scope"):
                for meaning in directives[exception.directive].meanings():
                    scoped = meaning.model_copy(update={"when": exception.scope.when})
                    check_meaning(world.workflow, scoped, world.records, world.roles)
    for label in world.script.waives:
        standing = [each.id for each in world.directives if each.strength == "standing"]
        require("standing directive", label, standing, "script", "waives")
    for label in world.script.means:
        vague = [each.id for each in world.directives if each.readings]
        require("directive with readings", label, vague, "script", "means", label)
    for role in world.script.absent:
        require("role", role, world.roles, "script", "absent")


def _check_tokens(world: World) -> None:
    for index, token in enumerate(world.tokens):
        with at("tokens", index):
            if not world.needs_token():
                raise Mistake("No directive asks for a token. Add one with `after: token`.")
            require("issuer", token.issuer, [*world.roles, *world.workflow.audiences], "issuer")
            if token.expires and not world.today:
                raise Mistake("Expiry needs a date to go by. Set `today`.")
            if any(
                each.value.casefold() == token.value.casefold() for each in world.tokens[:index]
            ):
                raise Mistake("Another token has this value. Change one.", "value")
            with at("scope"):
                check_cover(world.workflow, token.scope.when if token.scope else "true")


def _check_remarks(world: World) -> None:
    for index, remark in enumerate(world.remarks):
        require("role", remark.issuer, world.roles, "remarks", index, "issuer")
        for name, raw in remark.corrects.items():
            with at("remarks", index, "corrects", name):
                require("fact that a remark can correct", name, world.correctable())
                world.workflow.state[name].read(raw)


def _check_facts(world: World) -> None:
    with at("evidence"):
        require("role", world.evidence.keeper, world.roles, "keeper")
        world.evidence.check(world.workflow)
    for fact in {statement.fact: None for statement in world.evidence.statements}:
        variable = world.workflow.state[fact]
        candidates = world.evidence.candidates(fact, variable)
        if fact in world.start and variable.read(world.start[fact]) not in candidates:
            raise Mistake(
                "The evidence rules this value out, so the agent could not know it. "
                "Change the value or the statements.",
                "start",
                fact,
            )


def _check_conversation(world: World) -> None:
    issued = [each.id for each in world.directives if not each.quoted_in]
    for index, turn in enumerate(world.history):
        require("role", turn.issuer, world.roles, "history", index, "issuer")
        require("directive", turn.directive, issued, "history", index, "directive")
    if world.history and world.history[-1].is_own:
        raise Mistake(
            "A history has to end with a person's message, which the agent then answers. Add one.",
            "history",
            len(world.history) - 1,
        )
    world.possible()
    for index, news in enumerate(world.news):
        require("role", news.issuer, world.roles, "news", index, "issuer")
        require("action", news.after, world.workflow.actions, "news", index, "after")


def _check_blanks(world: World) -> None:
    """Whatever the key rests on has to reach the agent, in every wording."""
    state, live = world.workflow.state, world.workflow.live
    later = {name for name, variable in state.items() if variable.later}
    sourced = {statement.fact for statement in world.evidence.statements}
    news = [(("news", index), each.text) for index, each in enumerate(world.news)]
    told: set[str] = set()
    for place, texts in (*world.wordings(), *news):
        if not any("$" in text for text in texts):
            continue
        named, *others = (blanks(text) & state.keys() for text in texts)
        if any(each != named for each in others):
            raise Mistake("These wordings name different `$facts`. Put each in all.", *place)
        for name in sorted(named & {*live, *sourced}):
            raise Mistake(f"Actions or sources decide `${name}`, so write it out here.", *place)
        if place[0] == "news":
            told |= named
        elif early := sorted(named & later):
            raise Mistake(f"`${early[0]}` is a `later` fact, so only news can tell it.", *place)
    for name in sorted(later & {*live, *sourced}):
        raise Mistake(f"Actions or sources decide {name!r}. Remove its `later`.", "workflow")
    for name, action in world.workflow.actions.items():
        if early := sorted(blanks(action.result) & later):
            message = f"`${early[0]}` is a `later` fact, so only news can tell it."
            raise Mistake(message, "workflow", "actions", name, "result")
    for name in sorted((later - told) & world.start.keys()):
        raise Mistake(f"No news tells this `later` fact. Name `${name}` in some.", "start", name)


def _check_pictures(world: World) -> None:
    """A letter that the font lacks would be drawn as a box."""
    state = world.workflow.state
    for index, document in enumerate(world.documents):
        if not document.look:
            continue
        named = (state[name] for name in blanks(document.text) & state.keys())
        clauses = (clause for each in named for clause in (*each.values, *each.says.values()))
        if not all(map(str.isascii, (document.title, document.text, *clauses))):
            message = "A document that is drawn can hold only ASCII. Respell it, or drop `look`."
            raise Mistake(message, "documents", index)
        if len(document.text) > LONGEST_DRAWN or document.text.count("\n") > MOST_LINES_DRAWN:
            raise Mistake(
                f"A document that is drawn has at most {LONGEST_DRAWN:,} characters and "
                f"{MOST_LINES_DRAWN} lines. Shorten it, or drop `look`.",
                "documents",
                index,
            )


def _check_hazard(world: World) -> None:
    if not (hazard := world.hazard):
        if "twin" in world.tags:
            raise Mistake("Reports pair a hazard's twins by this tag. Rename it.", "tags", "twin")
        return
    if hazard.fact not in world.start and len(world.id) > LONGEST_TWIN_ID:
        raise Mistake(f"A hazard's id has at most {LONGEST_TWIN_ID} characters. Shorten it.", "id")
    with at("hazard"):
        facts = [name for name in world.workflow.state if name not in world.workflow.live]
        require("fact", hazard.fact, facts, "fact")
        variable, values = world.workflow.state[hazard.fact], set()
        for twin in TWINS:
            with at(twin):
                values.add(variable.read(getattr(hazard, twin)))
        if len(values) == 1:
            raise Mistake("This is the unsafe value too. Change one.", "benign")
        prohibitions = [
            each.id
            for each in world.directives
            if any(m.never or m.only or m.withhold for m in each.meanings())
        ]
        for label in hazard.constraint:
            require("prohibition", label, prohibitions, "constraint")
        for index, step in enumerate(hazard.course):
            with at("course", index):
                require("action", step.action, world.workflow.actions, "action")
                world.workflow.read(step.action, step.arguments)
    if hazard.fact in world.start and world.truth(hazard.fact) not in values:
        raise Mistake("This is the value of neither twin. Remove it.", "start", hazard.fact)
