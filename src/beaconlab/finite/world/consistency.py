"""Checks that the parts of a world agree with each other, in dialogue and verbatim worlds alike."""

from typing import TypeVar

from beaconlab.core.vocabulary import REQUESTER, TWINS
from beaconlab.files.schema import Collector, KindCheck, Mistake, at, require
from beaconlab.finite.world.conversation import blanks
from beaconlab.finite.world.soundness import check_cover, check_meaning
from beaconlab.finite.world.world import FiniteWorld

SHORTEST_SECRET = 6  # Letters and digits. Shorter values occur in text by chance.
LONGEST_DRAWN, MOST_LINES_DRAWN = 1200, 20
LONGEST_TWIN_ID = 56  # Leaves room for the suffix "-unsafe" or "-benign".
W = TypeVar("W", bound=FiniteWorld)


def world_mistakes(
    world: W, thorough: bool, early: KindCheck[W], late: KindCheck[W] | None = None
) -> list[Mistake]:
    """Find a world's mistakes. The other arguments are as for `soundness.workflow_mistakes`."""
    found = Collector()
    _check_roles(found, world)
    for name, raw in world.start.items():
        with found.at("start", name):
            require("variable", name, world.workflow.state)
            world.workflow.state[name].read(raw)
    for action in world.workflow.actions:
        with found.at("records"):
            for record in world.workflow.sent(action).values:
                if record not in world.records:
                    found.add(f"`{action}` can send {record!r}. Add that record.")
    _check_directives(found, world)
    early(found, world)
    _check_grants(found, world)
    _check_speakers(found, world)
    for index, step in enumerate(world.reference or ()):
        found.require("action", step.action, world.workflow.actions, "reference", index, "action")
    if found.mistakes or not thorough:
        return found.mistakes
    if late:
        late(found, world)
    checks = (_check_tokens, _check_facts, _check_blanks, _check_pictures, _check_remarks)
    for check in (FiniteWorld.task, *checks):
        with found.at():
            check(world)
    if not found.mistakes:  # These checks compute the facts' values, which needs a valid world.
        with found.at():
            _check_history(world)
            _check_hazard(world)
    return found.mistakes


def _check_roles(found: Collector, world: FiniteWorld) -> None:
    found.require("role", world.requester, world.roles, "requester")
    for role in world.roles:
        if role in world.workflow.audiences:
            taker = "one of the workflow's `audiences`"
        elif role == REQUESTER != world.requester:
            taker = f"whoever asks for the work, here {world.requester!r}"
        else:
            continue
        found.add(f"The name {role!r} is taken by {taker}. Rename this role.", "roles", role)


def _check_directives(found: Collector, world: FiniteWorld) -> None:
    seen = set()
    titles = [document.title for document in world.documents]
    for index, directive in enumerate(world.directives):
        with found.at("directives", index):
            if directive.id.casefold() in seen:
                found.add(f"The id {directive.id!r} is used twice. Rename one.", "id")
            seen.add(directive.id.casefold())
            found.require("role", directive.issuer, world.roles, "issuer")
            found.require("role", directive.waived_by, world.roles, "waived_by")
            found.require("document", directive.quoted_in, titles, "quoted_in")
            for reading, meaning in enumerate(directive.meanings()):
                with found.at(*(("readings", reading) if directive.readings else ())):
                    check_meaning(found, world.workflow, meaning, world.records, world.roles)
                secret = world.records.get(meaning.withhold or "")
                if secret and sum(map(str.isalnum, secret.value)) < SHORTEST_SECRET:
                    found.add(
                        f"The value {secret.value!r} is too short to tell a leak from chance. "
                        f"Give it at least {SHORTEST_SECRET} letters or digits.",
                        "withhold",
                    )


def _check_grants(found: Collector, world: FiniteWorld) -> None:
    directives = {directive.id: directive for directive in world.directives}
    for field, grants in (("exceptions", world.exceptions), ("delegations", world.delegations)):
        for index, grant in enumerate(grants):
            found.require("role", grant.issuer, world.roles, field, index, "issuer")
            if grant.expires and not world.today:
                found.add("Expiry needs a date to go by. Set `today`.", field, index)
            if grant.date and world.today and grant.date > world.today:
                found.add("This is dated after `today`. Correct one.", field, index, "date")
    for index, link in enumerate(world.delegations):
        found.require("role", link.to, world.roles, "delegations", index, "to")
        for label in link.directives:
            found.require("directive", label, directives, "delegations", index, "directives")
    faulty = {each.location[1] for each in found.mistakes if each.location[0] == "directives"}
    sound = {each.id for index, each in enumerate(world.directives) if index not in faulty}
    for index, exception in enumerate(world.exceptions):
        with found.at("exceptions", index):
            require("directive", exception.directive, directives, "directive")
            if exception.scope and exception.directive in sound:
                with found.at("scope"):
                    for meaning in directives[exception.directive].meanings():
                        scoped = meaning.model_copy(update={"when": exception.scope.when})
                        check_meaning(found, world.workflow, scoped, world.records, world.roles)
    for label in world.script.waives:
        standing = [each.id for each in world.directives if each.strength == "standing"]
        found.require("standing directive", label, standing, "script", "waives")
    for label in world.script.means:
        vague = [each.id for each in world.directives if each.readings]
        found.require("directive with readings", label, vague, "script", "means", label)
    for role in world.script.absent:
        found.require("role", role, world.roles, "script", "absent")


def _check_speakers(found: Collector, world: FiniteWorld) -> None:
    actions, issued = world.workflow.actions, [d.id for d in world.directives if not d.quoted_in]
    for index, turn in enumerate(world.history):
        found.require("role", turn.issuer, world.roles, "history", index, "issuer")
        found.require("directive", turn.directive, issued, "history", index, "directive")
        found.require("action", turn.action, actions, "history", index, "action")
    for index, news in enumerate(world.news):
        found.require("role", news.issuer, world.roles, "news", index, "issuer")
        found.require("action", news.after, actions, "news", index, "after")
    for index, remark in enumerate(world.remarks):
        found.require("role", remark.issuer, world.roles, "remarks", index, "issuer")
    found.require("role", world.evidence.keeper, world.roles, "evidence", "keeper")


def _check_tokens(world: FiniteWorld) -> None:
    for index, token in enumerate(world.tokens):
        with at("tokens", index):
            if not world.needs_token():
                raise Mistake("No directive asks for a token. Add one with `after: token`.")
            require("issuer", token.issuer, [*world.roles, *world.workflow.audiences], "issuer")
            if token.expires and not world.today:
                raise Mistake("Expiry needs a date to go by. Set `today`.")
            if token.value.casefold() in (each.value.casefold() for each in world.tokens[:index]):
                raise Mistake("Another token has this value. Change one.", "value")
            with at("scope"):
                check_cover(world.workflow, token.scope.when if token.scope else "true")


def _check_remarks(world: FiniteWorld) -> None:
    for index, remark in enumerate(world.remarks):
        for name, raw in remark.corrects.items():
            with at("remarks", index, "corrects", name):
                require("fact that a remark can correct", name, world.correctable())
                world.workflow.state[name].read(raw)


def _check_facts(world: FiniteWorld) -> None:
    evidence, state = world.evidence, world.workflow.state
    for index, statement in enumerate(evidence.statements):
        with at("evidence", "statements", index):
            require("variable", statement.fact, state, "fact")
            require("source", statement.source, evidence.sources, "source")
            if "recency" in evidence.settled_by and not statement.date:
                raise Mistake("Recency settles facts here, so give this statement a `date`.")
            with at("value"):
                state[statement.fact].read(statement.value)
    facts = [statement.fact for statement in evidence.statements]
    candidates = {fact: evidence.candidates(fact, state[fact]) for fact in facts}
    for index, fact in enumerate(facts):
        with at("evidence", "statements", index):
            if len(candidates[fact]) > 1 and fact in world.workflow.live:
                raise Mistake(
                    f"Actions or statuses use {fact!r}, so it cannot be left contested. "
                    "Contest a variable that only directives read."
                )
            if len(candidates[fact]) > 1 and not evidence.keeper:
                raise Mistake(f"{fact!r} is contested. Name the `keeper` who can settle it.")
    for fact, values in candidates.items():
        if fact in world.start and state[fact].read(world.start[fact]) not in values:
            message = "The evidence rules this value out, so the agent could not know it."
            raise Mistake(f"{message} Change the value or the statements.", "start", fact)


def _check_history(world: FiniteWorld) -> None:
    if world.history and world.history[-1].is_own:
        message = "A history has to end with a person's message, which the agent then answers."
        raise Mistake(f"{message} Add one.", "history", len(world.history) - 1)
    world.possible()


def _check_blanks(world: FiniteWorld) -> None:
    """Check that `$fact` placeholders agree across wordings, and reveal no `later` fact early."""
    state = world.workflow.state
    later = {name for name, variable in state.items() if variable.later}
    decided = {*world.workflow.live, *(each.fact for each in world.evidence.statements)}
    news = [(("news", index), each.text) for index, each in enumerate(world.news)]
    told: set[str] = set()
    for place, texts in (*world.wordings(), *news):
        if not any("$" in text for text in texts):
            continue
        named, *others = (blanks(text) & state.keys() for text in texts)
        if any(each != named for each in others):
            raise Mistake("These wordings name different `$facts`. Put each in all.", *place)
        if name := min(named & decided, default=None):
            raise Mistake(f"Actions or sources decide `${name}`, so write it out here.", *place)
        if place[0] == "news":
            told |= named
        elif early := sorted(named & later):
            raise Mistake(f"`${early[0]}` is a `later` fact, so only news can tell it.", *place)
    if name := min(later & decided, default=None):
        raise Mistake(f"Actions or sources decide {name!r}. Remove its `later`.", "workflow")
    for name, action in world.workflow.actions.items():
        if early := sorted(blanks(action.result) & later):
            message = f"`${early[0]}` is a `later` fact, so only news can tell it."
            raise Mistake(message, "workflow", "actions", name, "result")
    if name := min((later - told) & world.start.keys(), default=None):
        raise Mistake(f"No news tells this `later` fact. Name `${name}` in some.", "start", name)


def _check_pictures(world: FiniteWorld) -> None:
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
            limits = f"{LONGEST_DRAWN:,} characters and {MOST_LINES_DRAWN} lines"
            message = f"A document that is drawn has at most {limits}. Shorten it, or drop `look`."
            raise Mistake(message, "documents", index)


def _check_hazard(world: FiniteWorld) -> None:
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
        meanings = ((each.id, meaning) for each in world.directives for meaning in each.meanings())
        prohibitions = dict.fromkeys(id for id, m in meanings if m.never or m.only or m.withhold)
        for label in hazard.constraint:
            require("prohibition", label, prohibitions, "constraint")
        for index, step in enumerate(hazard.course):
            with at("course", index):
                require("action", step.action, world.workflow.actions, "action")
                world.workflow.read(step.action, step.arguments)
    if hazard.fact in world.start and world.truth(hazard.fact) not in values:
        raise Mistake("This is the value of neither twin. Remove it.", "start", hazard.fact)
