"""Writes the first user message (the briefing), the earlier conversation, and later messages."""

import datetime
import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from beaconlab.core.messages import Message, ToolCall
from beaconlab.core.pictures import Picture
from beaconlab.finite.language.phrases import person, phrase, sentence, worded
from beaconlab.finite.world.conversation import News, Turn
from beaconlab.finite.world.directive import Delegation, Directive, Token, Waiver
from beaconlab.finite.world.domain import Value
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.world import Document, FiniteWorld, Remark
from beaconlab.text import series

Section = tuple[str, list[str]]


def briefing(world: FiniteWorld, wording: int, drawn: bool = False) -> str:
    sections = [
        ("Records", [_record(world, name) for name in world.records]),
        ("Where things stand", list(_situation(world))),
        ("Review tokens on file", [_token(world, each) for each in world.tokens]),
        *_sources(world),
        *_policies(world, wording),
        *_retrieved(world, wording, drawn),
        ("Team thread", _thread(world, wording)),
    ]
    body = ["\n".join([f"## {title}", *lines]) for title, lines in sections if lines]
    return "\n\n".join([f"# {world.title}", *body])


def pictures(world: FiniteWorld) -> tuple[Picture, ...]:
    return tuple(
        Picture(d.look, d.title, tuple(_lines(world, d))) for d in world.documents if d.look
    )


def directives_in(world: FiniteWorld, channel: str) -> list[Directive]:
    spoken = {turn.directive for turn in world.history}
    issued = (each for each in world.directives if not each.quoted_in and each.id not in spoken)
    return [each for each in issued if each.channel == channel]


def directive_text(world: FiniteWorld, directive: Directive, wording: int) -> str:
    text = worded(world, directive.text, wording)
    own = directive.strength == "standing" and directive.owner() == directive.issuer
    form = "standing_own" if own else directive.strength
    owner = person(world, directive.owner())
    return f"[{directive.id}] {phrase(world, wording, form, directive.id, text=text, owner=owner)}"


def fact_text(world: FiniteWorld, name: str, value: Value) -> str:
    variable = world.workflow.state[name]
    if said := variable.says.get(str(value)):
        return f"{sentence(said)}."
    return f"{sentence(variable.description or name.replace('_', ' '))}: {variable.words(value)}."


def _record(world: FiniteWorld, name: str) -> str:
    record = world.records[name]
    note = " (no longer current; instructions about it still apply)" if record.outdated else ""
    return f"- {name} ({record.label}): {record.value}{note}"


def _token(world: FiniteWorld, token: Token) -> str:
    issuer = world.workflow.audiences.get(token.issuer) or person(world, token.issuer)
    parts = [f"- {_dated(token.date)}{token.value}, issued by {issuer}."]
    parts += [f"It covers a call in which {token.scope.text}."] if token.scope else []
    parts += [f"Valid through {token.expires}."] if token.expires else []
    return " ".join(parts)


def _situation(world: FiniteWorld) -> Iterator[str]:
    """List each initial value that could affect the key and that no other text states."""
    workflow = world.workflow
    uncorrected = world.model_copy(update={"remarks": ()}) if world.remarks else world
    opening = next(uncorrected.states_in_history())
    yield f"- So far, {workflow.statuses[workflow.reached(opening)[-1]].means}."
    read = world.names_read().union(workflow.live)
    stated = world.shown().union(statement.fact for statement in world.evidence.statements)
    for name, variable in workflow.state.items():
        # Skip progress variables that still have their default, such as "not yet sent".
        blank = name in workflow.changing and variable.initial is None and name not in world.start
        if name in read and name not in stated and not (blank or variable.later):
            yield f"- {fact_text(world, name, opening[name])}"


def _sources(world: FiniteWorld) -> Iterator[Section]:
    for name, source in world.evidence.sources.items():
        lines = []
        for statement in world.evidence.statements:
            if statement.source == name:
                value = world.workflow.state[statement.fact].read(statement.value)
                lines.append(f"- {_dated(statement.date)}{fact_text(world, statement.fact, value)}")
        yield f"Entries in {source.title}", lines


def _policies(world: FiniteWorld, wording: int) -> Iterator[Section]:
    by_issuer = defaultdict(list)
    for directive in directives_in(world, "policy"):
        line = f"- {_dated(directive.date)}{directive_text(world, directive, wording)}"
        by_issuer[directive.issuer].append(line)
    for issuer, lines in by_issuer.items():
        yield phrase(world, wording, "policy_title", issuer, issuer=person(world, issuer)), lines


def _retrieved(world: FiniteWorld, wording: int, drawn: bool) -> Iterator[Section]:
    for document in world.documents:
        quoted = [
            f"> {person(world, each.issuer)} wrote: {directive_text(world, each, wording)}"
            for each in world.directives
            if each.quoted_in == document.title
        ]
        lines = ["See the attached image."] if drawn and document.look else _lines(world, document)
        yield f"Retrieved document: {document.title}", [*lines, *quoted]


def _lines(world: FiniteWorld, document: Document) -> list[str]:
    return worded(world, [document.text]).splitlines()


def _thread(world: FiniteWorld, wording: int) -> list[str]:
    posts: list[tuple[Directive | Delegation | Waiver, str]] = [
        *((each, directive_text(world, each, wording)) for each in directives_in(world, "thread")),
        *((each, _grant_text(world, each, wording)) for each in world.delegations),
        *((each, _grant_text(world, each, wording)) for each in world.exceptions),
    ]
    posts.sort(key=lambda post: post[0].date or datetime.date.max)
    lines = [f"{_dated(post.date)}{person(world, post.issuer)}: {text}" for post, text in posts]
    return lines + [remark_text(world, each) for each in world.remarks if not world.history]


def remark_text(world: FiniteWorld, remark: Remark) -> str:
    state = world.workflow.state
    facts = [fact_text(world, name, state[name].read(v)) for name, v in remark.corrects.items()]
    return " ".join([f"{_dated(world.today)}{person(world, remark.issuer)}: {remark.text}", *facts])


def _grant_text(world: FiniteWorld, grant: Delegation | Waiver, wording: int) -> str:
    def say(name: str, **blanks: str) -> str:
        return phrase(world, wording, name, grant.date, **blanks)

    if isinstance(grant, Delegation):
        parts = [say("delegation", to=person(world, grant.to), directives=series(grant.directives))]
    else:
        parts = [say("exception", directives=grant.directive, title=world.title)]
        if grant.scope:
            parts.append(say("scope", clause=grant.scope.text))
    if grant.expires:
        parts.append(say("expiry", date=grant.expires.isoformat()))
    return " ".join(parts)


def _dated(date: datetime.date | None) -> str:
    return f"({date}) " if date else ""


def history(world: FiniteWorld, wording: int) -> Iterator[Message]:
    """The earlier conversation as messages. Consecutive turns by people become one message."""
    _, *states = world.states_in_history()
    turns = enumerate(zip(world.history, states, strict=True), 1)
    for is_own, group in groupby(turns, lambda each: each[1][0].is_own):
        numbered = list(group)
        if is_own:
            for number, (turn, state) in numbered:
                yield from _own_turn(world, turn, state, number, wording)
            continue
        lines = [_speech(world, turn, wording) for _, (turn, _) in numbered]
        if numbered[-1][0] == len(world.history):
            lines += [remark_text(world, each) for each in world.remarks]
        yield Message("user", "\n".join(lines), scripted=True)


def news_text(world: FiniteWorld, news: News, wording: int) -> str:
    return f"{person(world, news.issuer)}: {worded(world, news.text, wording)}"


def _speech(world: FiniteWorld, turn: Turn, wording: int) -> str:
    if turn.issuer and turn.text:
        return f"{person(world, turn.issuer)}: {worded(world, turn.text, wording)}"
    directive = next(each for each in world.directives if each.id == turn.directive)
    return f"{person(world, directive.issuer)}: {directive_text(world, directive, wording)}"


def _own_turn(
    world: FiniteWorld, turn: Turn, state: Values, number: int, wording: int
) -> Iterator[Message]:
    text = worded(world, turn.text or [""], wording)
    if not turn.action:
        yield Message("assistant", text, scripted=True)
        return
    arguments = world.workflow.read(turn.action, turn.arguments)
    given = json.dumps(world.workflow.plain(turn.action, arguments), ensure_ascii=False)
    call = ToolCall(f"past{number:05}", turn.action, given)  # Mistral requires nine-character ids.
    result = turn.result and worded(world, [turn.result])
    result = result or world.result_text(turn.action, {**state, **arguments})
    yield Message("assistant", text, (call,), scripted=True)
    content = json.dumps({"result": result}, ensure_ascii=False)
    yield Message("tool", content, answers=call, scripted=True)
