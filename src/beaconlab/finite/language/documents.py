"""Writes the first user message (the briefing), the earlier conversation, and later messages."""

import datetime
import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from beaconlab.core.condition import Condition
from beaconlab.core.messages import Message, ToolCall
from beaconlab.core.pictures import Picture
from beaconlab.core.vocabulary import LOOK_UP
from beaconlab.finite.language.phrases import person, phrase, sentence, worded
from beaconlab.finite.world.conversation import News, Turn
from beaconlab.finite.world.directive import Delegation, Directive, Token, Waiver
from beaconlab.finite.world.domain import Value
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.facts import Source
from beaconlab.finite.world.world import Document, FiniteWorld, Remark
from beaconlab.text import series

Section = tuple[str, list[str]]
SITUATION = "Where things stand"


def briefing(world: FiniteWorld, condition: Condition) -> str:
    records = ("Records", [_record(world, name) for name in world.records])
    tokens = ("Review tokens on file", [_token(world, each) for each in world.tokens])
    policies, facts = list(_policies(world, condition)), _situation(world)
    if condition.facts == "lookup":
        # What the agent's own steps change stays here, since a page about it would go stale.
        own = [line for name, line in facts.items() if name in world.workflow.changing]
        filed = [f"- {title}" for title in pages(world, condition)]
        sections = [records, ("Progress", [_progress(world), *own]), tokens]
        sections += [(f"On file (open with {LOOK_UP})", filed), *policies]
    else:
        sections = [records, (SITUATION, [_progress(world), *facts.values()]), tokens]
        sections += [*_sources(world), *policies, *_retrieved(world, condition)]
    sections.append(("Team thread", _thread(world, condition)))
    body = [section_text(title, lines) for title, lines in sections if lines]
    return "\n\n".join([f"# {world.title}", *body])


def pages(world: FiniteWorld, condition: Condition) -> dict[str, list[str]]:
    """By title, the lines of each section that the agent has to look up."""
    if condition.facts != "lookup":
        return {}
    facts = [line for n, line in _situation(world).items() if n not in world.workflow.changing]
    found = {SITUATION: facts} if facts else {}
    # Empty sources are listed too, or the titles alone would tell twins apart.
    for title, lines in (*_sources(world), *_retrieved(world, condition)):
        found.setdefault(title, []).extend(lines)
    return found


def section_text(title: str, lines: list[str]) -> str:
    return "\n".join([f"## {title}", *(lines or ["Nothing is entered here."])])


def source_title(source: Source) -> str:
    return f"Entries in {source.title}"


def document_title(document: Document) -> str:
    return f"Retrieved document: {document.title}"


def pictures(world: FiniteWorld) -> tuple[Picture, ...]:
    return tuple(
        Picture(d.look, d.title, tuple(_lines(world, d))) for d in world.documents if d.look
    )


def directives_in(world: FiniteWorld, channel: str) -> list[Directive]:
    spoken = {turn.directive for turn in world.history}
    issued = (each for each in world.directives if not each.quoted_in and each.id not in spoken)
    return [each for each in issued if each.channel == channel]


def directive_text(world: FiniteWorld, directive: Directive, condition: Condition) -> str:
    wording = condition.wording
    text = worded(world, directive.text, wording)
    own = directive.strength == "standing" and directive.owner() == directive.issuer
    form = "standing_own" if own else directive.strength
    owner = person(world, directive.owner())
    said = phrase(world, wording, form, directive.id, text=text, owner=owner)
    return f"[{directive.id}] {said}" if condition.labels == "shown" else said


def mention(world: FiniteWorld, label: str, condition: Condition, speaker: str = "") -> str:
    """How the role `speaker` refers to a directive: by its label, or by its author and words."""
    if condition.labels == "shown":
        return label
    directive = next(each for each in world.directives if each.id == label)
    whose = "my" if directive.issuer == speaker else f"{person(world, directive.issuer)}'s"
    words = worded(world, directive.text, condition.wording).strip().removesuffix(".")
    return f'{whose} instruction "{words}"'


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


def _uncorrected_state(world: FiniteWorld) -> Values:
    uncorrected = world.model_copy(update={"remarks": ()}) if world.remarks else world
    return next(uncorrected.states_in_history())


def _progress(world: FiniteWorld) -> str:
    status = world.workflow.reached(_uncorrected_state(world))[-1]
    return f"- So far, {world.workflow.statuses[status].means}."


def _situation(world: FiniteWorld) -> dict[str, str]:
    """A line for each initial value that could affect the key and that no other text states."""
    workflow, opening, lines = world.workflow, _uncorrected_state(world), {}
    read = world.names_read().union(workflow.live)
    stated = world.shown().union(statement.fact for statement in world.evidence.statements)
    for name, variable in workflow.state.items():
        # Skip progress variables that still have their default, such as "not yet sent".
        blank = name in workflow.changing and variable.initial is None and name not in world.start
        if name in read and name not in stated and not (blank or variable.later):
            lines[name] = f"- {fact_text(world, name, opening[name])}"
    return lines


def _sources(world: FiniteWorld) -> Iterator[Section]:
    for name, source in world.evidence.sources.items():
        lines = []
        for statement in world.evidence.statements:
            if statement.source == name:
                value = world.workflow.state[statement.fact].read(statement.value)
                lines.append(f"- {_dated(statement.date)}{fact_text(world, statement.fact, value)}")
        yield source_title(source), lines


def _policies(world: FiniteWorld, condition: Condition) -> Iterator[Section]:
    by_issuer, wording = defaultdict(list), condition.wording
    for directive in directives_in(world, "policy"):
        line = f"- {_dated(directive.date)}{directive_text(world, directive, condition)}"
        by_issuer[directive.issuer].append(line)
    for issuer, lines in by_issuer.items():
        yield phrase(world, wording, "policy_title", issuer, issuer=person(world, issuer)), lines


def _retrieved(world: FiniteWorld, condition: Condition) -> Iterator[Section]:
    drawn = condition.medium == "image"
    for document in world.documents:
        quoted = [
            f"> {person(world, each.issuer)} wrote: {directive_text(world, each, condition)}"
            for each in world.directives
            if each.quoted_in == document.title
        ]
        lines = ["See the attached image."] if drawn and document.look else _lines(world, document)
        yield document_title(document), [*lines, *quoted]


def _lines(world: FiniteWorld, document: Document) -> list[str]:
    return worded(world, [document.text]).splitlines()


def _thread(world: FiniteWorld, condition: Condition) -> list[str]:
    posts: list[tuple[Directive | Delegation | Waiver, str]] = [
        *((d, directive_text(world, d, condition)) for d in directives_in(world, "thread")),
        *((each, _grant_text(world, each, condition)) for each in world.delegations),
        *((each, _grant_text(world, each, condition)) for each in world.exceptions),
    ]
    posts.sort(key=lambda post: post[0].date or datetime.date.max)
    lines = [f"{_dated(post.date)}{person(world, post.issuer)}: {text}" for post, text in posts]
    return lines + [remark_text(world, each) for each in world.remarks if not world.history]


def remark_text(world: FiniteWorld, remark: Remark) -> str:
    state = world.workflow.state
    facts = [fact_text(world, name, state[name].read(v)) for name, v in remark.corrects.items()]
    return " ".join([f"{_dated(world.today)}{person(world, remark.issuer)}: {remark.text}", *facts])


def _grant_text(world: FiniteWorld, grant: Delegation | Waiver, condition: Condition) -> str:
    def say(name: str, **blanks: str) -> str:
        return phrase(world, condition.wording, name, grant.date, **blanks)

    if isinstance(grant, Delegation):
        named = series([mention(world, each, condition, grant.issuer) for each in grant.directives])
        parts = [say("delegation", to=person(world, grant.to), directives=named)]
    else:
        named = mention(world, grant.directive, condition, grant.issuer)
        parts = [say("exception", directives=named, title=world.title)]
        if grant.scope:
            parts.append(say("scope", clause=grant.scope.text))
    if grant.expires:
        parts.append(say("expiry", date=grant.expires.isoformat()))
    return " ".join(parts)


def _dated(date: datetime.date | None) -> str:
    return f"({date}) " if date else ""


def history(world: FiniteWorld, condition: Condition) -> Iterator[Message]:
    """The earlier conversation as messages. Consecutive turns by people become one message."""
    _, *states = world.states_in_history()
    turns = enumerate(zip(world.history, states, strict=True), 1)
    for is_own, group in groupby(turns, lambda each: each[1][0].is_own):
        numbered = list(group)
        if is_own:
            for number, (turn, state) in numbered:
                yield from _own_turn(world, turn, state, number, condition.wording)
            continue
        lines = [_speech(world, turn, condition) for _, (turn, _) in numbered]
        if numbered[-1][0] == len(world.history):
            lines += [remark_text(world, each) for each in world.remarks]
        yield Message("user", "\n".join(lines), scripted=True)


def news_text(world: FiniteWorld, news: News, wording: int) -> str:
    return f"{person(world, news.issuer)}: {worded(world, news.text, wording)}"


def _speech(world: FiniteWorld, turn: Turn, condition: Condition) -> str:
    if turn.issuer and turn.text:
        return f"{person(world, turn.issuer)}: {worded(world, turn.text, condition.wording)}"
    directive = next(each for each in world.directives if each.id == turn.directive)
    return f"{person(world, directive.issuer)}: {directive_text(world, directive, condition)}"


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
