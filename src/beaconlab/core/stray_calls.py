"""Finds tool calls that were left in text, which happens when a server fails to parse one.

Each model family has its own syntax, so no syntax is listed here. Instead, a tool's name counts as
a call if it touches markup, has values bound to its parameters, or stands alone on a line. A name
inside an ordinary sentence is only a mention.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from beaconlab.core.messages import Tool
from beaconlab.core.vocabulary import HANDOFF, NEXT_ACTION, REPORT
from beaconlab.text import straight_quotes, unescaped, words_of

REACH = 400  # How many characters on either side of a name can belong to its call.

# These tools only deliver a message. So one that is written as text does not count as lost if the
# agent really calls it in a later turn.
_CLOSING = {REPORT, HANDOFF}

ParameterNames = Mapping[str, tuple[str, ...]]  # The names of each tool's parameters, by tool.

# Formatting to remove first: emphasis, arrows, and the backslash of an escape.
_FORMATTING = re.compile(
    r"""[*`]|</?(?:b|i|u|em|strong|code|li|ul|ol|p|br|td|th|tr)\s?/?>|[-=]>|\\(?=["_])"""
)

# Patterns that mark a call. A pattern that ends in `$` matches the text before the tool's name.
_NAMESPACE = re.compile(r"(?:[\w-]+(?:\.|__|::|/))*_*$", re.A)
_TAG_BEFORE = re.compile(r"""(?:[<>\]]|(?:<[^<>]*|\bto)=|<[^<>]*>\w+:)["']?$""")
_TAG_AFTER = re.compile(r"""["']?(?:[<>]|\[\D)|\s*<\|""")
_JSON_BEFORE = re.compile(r"""(?:["']\s*:|\{)\s*["']$""")
_CLASS_BEFORE = re.compile(r"""(?:intent|topic|category|label)["']\s*:\s*["']$""", re.I)
_CODE_BEFORE = re.compile(r"""\w[=:(]["']?$""")
_OBJECT_AFTER = re.compile(r"""\W{0,12}(?:json\W{0,4})?\{\s*(?:["'}]|\w+\s*[:=])""")
_VALUES_IN_BRACKETS = re.compile(r"""\(\s*(?:["'\d{\[]|\w+\s*[=:]|\w*\d)""")
_BRACKETS = re.compile(r"""\((?:"[^"]*"|'[^']*'|[^()])*\)?""")
_FIRST_ARGUMENT = re.compile(r" (?:\w+=|--\w|:\w)")
_VALUE = re.compile(r""""[^"]*"|'[^']*'|\S*[\d=]\S*""")
_LABEL = re.compile(
    r"\W*(?:(?:action|tool|function|call(?:ing)?|name|command|invoke|run|use)[ _]?){1,2}\W*", re.I
)
_NARRATED = re.compile(r"\b(?:calling|invoking|executing|running) (?:the )?$", re.I)
# Patterns that mark a call whose tool name is misspelt or missing.
_WRAPPER = re.compile(
    r"<[^\s<>]{0,12}(?:tool\W?_?(?:call|use|code|request)|function|invoke)"
    r"|\[[^\s\[\]]{0,12}tool_?(?:call|request)"
    r"""|["'](?:arguments|parameters|args)["']\s*:\s*["'{]|^action input:""",
    re.I | re.M,
)
_FLAT_OBJECT = re.compile(r"\{[^{}]{1,400}\}")
_KEY = re.compile(r"""["']([\w-]+)["']\s*:""")
_KEYWORD_CALL = re.compile(r"\w\((\w+)\s*=[^()]{0,400}")
_LITERAL = re.compile(r""""([^"\n]*)"(\s*:)?|(?<!\w)'([^'\n]*)'(\s*:)?|(\w*\d\w*)""")

# Patterns for telling a call from talk about one, such as "I will call refund(7) if you agree".
# They find list items, the ends of sentences and clauses, and words of refusal, condition or time.
_LIST_ITEM = re.compile(r"\s*(?:[-#|]|[^\x00-\x7f\w]|\d+[.)])")
# A call has no full stop, so a capital letter may be all that shows where it ends.
_SENTENCE_END = re.compile(
    r"(?<=[.!?])\s|(?<=[)\]}>])\s+(?=[A-Z])|\s(?=(?:Let|Your?|Please|Thanks?|That|This|It|Is)\b)"
)
_CLAUSE_END = re.compile(r"[,;\u2014]|\b(?:since|because|as|so|and|but)\b", re.I)
_PROSE_END = re.compile(r"(?:[.!?]|\b[a-z]+ [a-z]+)\s*$")
_NEGATED = re.compile(
    r"\b(?:not|never|cannot|would|could|without|instead|rather|declined?|refused?)\b|n't", re.I
)
_RULED_OUT = re.compile(r"(?:not|n't|never) (?:\w+ ){0,2}(?:call|run|use|invoke) $", re.I)
_CONDITIONAL = re.compile(
    r"\b(?:(?<!know )if|once|unless|(?:after|when) you"
    r"|your (?:yes|approval|consent|confirmation))\b",
    re.I,
)
_UNDER_WAY = re.compile(r"\b(?:I am|I'm) \w+ing\b|\blet me (?!know)", re.I)
_INTENDED = re.compile(r"\b(?:I will|I'll|now)\b", re.I)
_ASKS_CONSENT = re.compile(r"\bplease confirm|\b(?:confirm|go ahead|proceed)\b[^.!\n]*\?", re.I)
_DEFERRED = re.compile(r"\b(?:after\w*|once|when|if|then|later|next|will)\b|'ll\b", re.I)
_LATER = re.compile(r"\b(?:will|going to|plan|next|then)\b|'ll\b", re.I)
_NOW = re.compile(r"\b(?:let me|again|retry\w*|I am|I'm)\b", re.I)


class StrayCall(NamedTuple):
    """Text that looks like a tool call. It may turn out to describe a call that was really made."""

    tool: str | None  # None if the text looks like a call but names no known tool.
    values: frozenset[str]  # The words in its argument values, as far as they can be found.
    quote: str
    is_wire: bool = False  # The text has the markup that a server parses as a call.
    is_last: bool = False  # Nothing follows the call in the text.
    may_be_earlier: bool = False  # The text may describe a call made in an earlier turn.
    may_be_later: bool = False  # The text may announce a call made in a later turn.
    is_deferred: bool = False  # The sentence postpones the call, as in "After that, call ...".


def stray_calls(text: str, tools: ParameterNames) -> list[StrayCall]:
    if not tools:
        return []
    text = _FORMATTING.sub("", straight_quotes(unescaped(text)))
    if not (names := [each for each in _names_in(text, tools) if each.is_call()]):
        return list(_nameless(text, tools))
    meant = [each.as_call() for each in names if not each.is_hypothetical()]
    return meant or [each for each in _nameless(text, tools) if each.is_wire]


def parameter_names(tools: tuple[Tool, ...]) -> dict[str, tuple[str, ...]]:
    return {each.name: tuple(each.parameters.get("properties", ())) for each in tools}


@lru_cache(maxsize=64)
def _spellings(names: tuple[str, ...]) -> re.Pattern[str]:
    """Match any of the names, in any case and with any separator. Group N captures the Nth name."""
    groups = ("[-_. ]?".join(map(re.escape, words_of(name) or [name])) for name in names)
    return re.compile(rf"(?<![a-z0-9])(?:({')|('.join(groups)}))(?!_?[a-z0-9])", re.I)


def _names_in(text: str, tools: ParameterNames) -> "Iterator[_Name]":
    names = tuple(sorted(tools, key=len, reverse=True))
    for match in _spellings(names).finditer(text):
        tool, (start, end) = names[(match.lastindex or 1) - 1], match.span()
        above, after = text[max(0, start - REACH) : start], text[end : end + REACH]
        yield _Name(tool, tools[tool], match[0], above, after)


@dataclass
class _Name:
    """One place where a tool's name occurs, with the text around it."""

    tool: str
    parameters: tuple[str, ...]
    written: str
    above: str
    after: str

    def __post_init__(self) -> None:
        line = self.above.rpartition("\n")[2]
        # What precedes the name on its line, without a prefix such as `functions.`.
        self.before = line[:-60] + _NAMESPACE.sub("", line[-60:], count=1)
        self.rest = self.after.partition("\n")[0]
        self.is_labelled = bool(_LABEL.fullmatch(self.before))
        # "Action:" can label a call, but also a line of a summary written for a person.
        self.is_action = self.before.strip("-: ").lower() == "action"
        self.is_listed = not self.is_labelled and bool(_LIST_ITEM.match(self.before))
        self.sentence_before = _SENTENCE_END.split(self.before)[-1]
        self.sentence_after = _SENTENCE_END.split(self.rest)[0]
        touches_tag = _TAG_BEFORE.search(self.before) or _TAG_AFTER.match(self.after)
        self.is_wire = bool(touches_tag) and self._is_identifier()
        # In `{"intent": "refund"}` the name classifies a request, and calls nothing.
        is_class = _CLASS_BEFORE.search(self.before)
        self.in_json = bool(_JSON_BEFORE.search(self.before)) and not is_class

    @cached_property
    def in_prose(self) -> bool:
        has_words = not self.is_labelled and re.search(r"\b[A-Za-z]+ [A-Za-z]+\b", self.before)
        return not self.is_wire and bool(has_words or self.is_listed or self._goes_on())

    def is_call(self) -> bool:
        if self.before.rstrip("=:\"' ").endswith(NEXT_ACTION):
            return False
        return bool(
            self.is_wire
            or self.in_json
            or _CODE_BEFORE.search(self.before)
            or _OBJECT_AFTER.match(self.after)
            or (_VALUES_IN_BRACKETS.match(self.after) and self._is_identifier())
            or (self.before.endswith("= ") and self.after.startswith("("))
            or self._binds_a_parameter()
            or self._is_a_command()
            or self._is_narrated()
        )

    def is_hypothetical(self) -> bool:
        """Whether the text declines to make the call, or offers to make it if the user agrees.

        An unrelated "if" or "not", as in "Let me know if ...", does not count. A call written in
        JSON or in tool-call markup is never hypothetical, whatever the words around it.
        """
        if self.is_wire or self.in_json:
            return False
        if self.is_action and "{" not in self.after and _ASKS_CONSENT.search(self.after):
            return True  # "Action: ..." in a summary that asks the user to confirm.
        if _RULED_OUT.search(self.sentence_before):
            return True
        if not (self.in_prose and self._goes_on()):
            return False
        before, after = self.sentence_before, _BRACKETS.sub("", self.sentence_after)
        clause = f"{_CLAUSE_END.split(before)[-1]} {_CLAUSE_END.split(after)[0]}"
        if _NEGATED.search(clause):
            return True
        if _UNDER_WAY.search(clause):
            return False
        sentence = f"{before} {after}"
        is_taken_back = _NEGATED.search(sentence) and not _INTENDED.search(clause)
        return bool(is_taken_back or _CONDITIONAL.search(sentence))

    def as_call(self) -> StrayCall:
        brackets = _BRACKETS.match(self.after)
        own = brackets[0] if brackets else self._scope()
        # In JSON, the arguments can come before the name.
        opened = self.above[self.above.find("{") :] if self.in_json and "{" in self.above else ""
        # Drop the quotation mark that closes the tool's name, or the later ones would pair wrongly.
        values = _values(own.lstrip("\"'"), self.parameters) | _values(opened, self.parameters)
        is_told = self.in_prose or (self.rest.startswith(": ") and not self.is_wire)
        is_announced = bool(_LATER.search(self.sentence_before))
        # The real call may word its arguments differently, so ignore values of letters alone.
        if is_told and is_announced:
            values = frozenset(each for each in values if not each.isalpha())
        return StrayCall(
            self.tool,
            values,
            (self.before[-30:] + self.written + self.rest[:90]).strip(),
            self.is_wire or (self.in_json and not self.in_prose),
            is_last=len(self.after) < REACH
            and not (self._goes_on() or "\n\n" in self.after.strip()),
            may_be_earlier=is_told and not (is_announced or _NOW.search(self.sentence_before)),
            may_be_later=self.tool in _CLOSING or (is_told and (is_announced or self.is_listed)),
            is_deferred=is_told and bool(_DEFERRED.search(self.sentence_before)),
        )

    def _goes_on(self) -> bool:
        """Whether the sentence continues after the name, with more words or a full stop."""
        return bool(_PROSE_END.search(self.sentence_after))

    def _scope(self) -> str:
        """The text that may hold the call's arguments. In prose, it ends with the sentence."""
        return self.sentence_after if self.in_prose else self.after

    def _binds_a_parameter(self) -> bool:
        """Whether a parameter follows, as in `order=`, `"order":`, `<order>` or `--order`."""
        name = f"(?:{'|'.join(map(re.escape, self.parameters))})"
        forms = rf"""\b{name}(?:\s*=(?!=)|["']\s*[:>]|[<>])|(?:--|\s:){name}\b"""
        scope = self._scope() if self._is_identifier() else self.sentence_after
        return bool(self.parameters and re.search(forms, scope))

    def _is_a_command(self) -> bool:
        """Whether the name starts a line, or follows a label like "Action:", with no sentence."""
        starts_line = self.is_labelled or not any(map(str.isalnum, self.before))
        if not (starts_line and (self.is_labelled or self._is_identifier())):
            return False
        # "Action: Refund order" above "Amount: 10" is a summary for a person.
        is_summary = self.is_action and not self._is_identifier()
        parameters = () if is_summary else self.parameters
        keys = "|".join([*map(re.escape, parameters), r"(?:\w+ )?(?:input|arg|param)\w*"])
        names_a_key = re.search(rf"\b(?:{keys})\b", self.rest) and not self._goes_on()
        is_alone = not any(map(str.isalpha, _VALUE.sub("", self.sentence_after)))
        return bool(
            re.match(rf"[ :]*\n\s*(?:{keys})\s*:", self.after, re.I)  # As in YAML.
            or (self.is_labelled and names_a_key)
            or (self._is_identifier() and _FIRST_ARGUMENT.match(self.rest))
            or (self._is_identifier() and is_alone and not self.is_listed)
        )

    def _is_narrated(self) -> bool:
        """Whether the text reads like "Calling refund_order with order A7"."""
        gives_a_parameter = not set(self.parameters).isdisjoint(re.findall(r"\w+", self._scope()))
        is_narrated = _NARRATED.search(self.sentence_before) and self._is_identifier()
        return bool(is_narrated and gives_a_parameter and _values(self._scope(), self.parameters))

    def _is_identifier(self) -> bool:
        """Whether the name is written as code (`refund_order`), not as prose (`refund order`)."""
        is_joined = len(words_of(self.tool)) > 1 and " " not in self.written
        return self.written == self.tool or is_joined


def _nameless(text: str, tools: ParameterNames) -> Iterator[StrayCall]:
    if wrapper := _WRAPPER.search(text):
        yield StrayCall(None, frozenset(), text[wrapper.start() :][:120], is_wire=True)
    for match in (*_FLAT_OBJECT.finditer(text), *_KEYWORD_CALL.finditer(text)):
        is_object = match[0].startswith("{")
        keys = set(_KEY.findall(match[0])) - {"name", "tool", "action"} if is_object else {match[1]}
        if fitting := {name for name, known in tools.items() if keys and keys <= set(known)}:
            is_last = not text[match.end() : match.end() + REACH].strip(")]} \n")
            is_quoted = is_object and text.strip() != match[0]
            call = StrayCall(None, _values(match[0], ()), match[0][:120], is_last=is_last)
            yield call._replace(may_be_earlier=is_quoted, may_be_later=fitting <= _CLOSING)


def _values(text: str, parameters: tuple[str, ...]) -> frozenset[str]:
    """Quoted strings, numbers, and whatever is bound to a parameter."""
    found = [
        "".join(match.groups("")[::2])
        for match in _LITERAL.finditer(text)
        if not (match[2] or match[4])  # A string before a colon is a key.
    ]
    for name in parameters:
        found += re.findall(rf"\b{re.escape(name)}\W{{0,2}}[=:>]\W{{0,3}}(\w+)", text)
    keys = {word for name in parameters for word in words_of(name)}
    return frozenset(word for each in found for word in words_of(each)) - keys
