"""Finds tool calls that were left in text, which happens when a server fails to parse one.

Each family of models has its own syntax, and new ones keep coming, so none is listed here. What
they share is a tool's name that is not used as a word: it touches markup, has values bound to its
parameters, or stands alone. A name in a sentence, even beside numbers, is only a mention.
"""

import html
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from beaconlab.language.messages import Tool
from beaconlab.language.tools import tools_for
from beaconlab.language.verbatim import own_tools
from beaconlab.text import straight_quotes, words_of
from beaconlab.world.condition import Condition
from beaconlab.world.team import Seat
from beaconlab.world.world import World

REACH = 400  # How many characters on either side of a name can belong to its call.

Parameters = Mapping[str, tuple[str, ...]]  # Their names, by tool.

_EMPHASIS = re.compile(r"[*`]|</?(?:b|i|u|em|strong|code|li|ul|ol|p|br|td|th|tr)\s?/?>|[-=]>")
_NAMESPACE = re.compile(r"(?:[\w-]+(?:\.|__|::|/))*_*$")
_MARKUP_BEFORE = re.compile(r"""(?:[<>\]=]|\w[:(]|["']\s*:\s*["']|[{]\s*["'])["']?$""")
_MARKUP_AFTER = re.compile(r"""["']?[<>\[]|\W{0,12}(?:json\W{0,4})?\{\s*(?:["'}]|\w+\s*[:=])""")
_VALUES_IN_BRACKETS = re.compile(r"""\(\s*(?:["'\d{\[]|\w+\s*[=:]|\w*\d)""")
_LABEL = re.compile(
    r"\W*(?:(?:action|tool|function|call(?:ing)?|name|command|invoke|run|use)[ _]?){1,2}\W*", re.I
)
_FIRST_ARGUMENT = re.compile(r" (?:\w+=|--\w|:\w)")
_TWO_WORDS = re.compile(r"[^\W\d_]\W{1,5}[^\W\d_]{1,30}[,:]? $")
_LIST_ITEM = re.compile(r"\s*(?:[-•#|]|\d+[.)])")
_PROSE = re.compile(r"(?<![\w=\"'-])[^\W\d_A-Z]{2,}(?![\w=\"'])")
_DISOWNED = re.compile(
    r"(?:\b(?:not|never|cannot|would|could|if|without|instead|rather)\b|n't)(?:\s+\w+){0,4}\s*$",
    re.I,
)
# For a call whose name is misspelt or lost: a tag for calls, or the JSON around the arguments.
_WRAPPER = re.compile(
    r"<[^\s<>]{0,12}(?:tool\W?_?(?:call|use|code|request)|function|invoke)"
    r"|\[[^\s\[\]]{0,12}tool_?(?:call|request)"
    r"""|["'](?:arguments|parameters|args)["']\s*:\s*["'{]""",
    re.I,
)
_FLAT_OBJECT = re.compile(r"\{[^{}]{1,400}\}")
_KEY = re.compile(r"""["']([\w-]+)["']\s*:""")
_LITERAL = re.compile(r""""([^"\n]*)"(\s*:)?|(?<!\w)'([^'\n]*)'(\s*:)?|(\w*\d\w*)""")


class StrayCall(NamedTuple):
    tool: str | None  # None if no known name is near.
    values: frozenset[str]  # The words of the values that it gives, as far as they can be told.
    is_markup: bool = False  # It has the brackets of a wire format.
    is_narrated: bool = False  # It is part of a sentence or a list, so may tell of a real call.


def parameters_for(world: World, condition: Condition, seat: Seat) -> Parameters:
    """The tools that a speaker could be trying to call."""
    workflow = world.workflow
    if workflow.verbatim:
        return _parameters(tuple(own_tools(world)))
    offered = _parameters(tools_for(world, condition, seat))
    # A member who cannot act has to name the steps that it proposes.
    actions = workflow.actions if offered and seat.acts else {}
    return {name: tuple(action.arguments) for name, action in actions.items()} | offered


def stray_calls(text: str, tools: Parameters) -> list[StrayCall]:
    if not tools:
        return []
    text = _EMPHASIS.sub("", straight_quotes(html.unescape(text)).replace('\\"', '"'))
    return list(_named(text, tools)) or list(_nameless(text, tools))


def _parameters(tools: tuple[Tool, ...]) -> dict[str, tuple[str, ...]]:
    return {each.name: tuple(each.parameters.get("properties", ())) for each in tools}


@lru_cache(maxsize=64)
def _spellings(names: tuple[str, ...]) -> re.Pattern[str]:
    """Group N is the Nth name, in any letter case and with any one separator between its words."""
    groups = ("[-_. ]?".join(map(re.escape, words_of(name) or [name])) for name in names)
    return re.compile(rf"(?<![^\W_])(?:({')|('.join(groups)}))(?![^\W_]|_\w)", re.I)


def _named(text: str, tools: Parameters) -> Iterator[StrayCall]:
    names = tuple(sorted(tools, key=len, reverse=True))
    for match in _spellings(names).finditer(text):
        tool = names[(match.lastindex or 1) - 1]
        above = text[max(0, match.start() - REACH) : match.start()]
        line = above.rpartition("\n")[2]
        after = text[match.end() : match.end() + REACH]
        before = line[:-80] + _NAMESPACE.sub("", line[-80:], count=1)
        # "Report" and "refund order" are ordinary words, and count only beside arguments.
        is_identifier = match[0] == tool or (len(words_of(tool)) > 1 and " " not in match[0])
        if call := _call_at(tool, tools[tool], before, after, is_identifier):
            # In JSON, the arguments can come before the name.
            opened = above[above.find("{") :] if above.count("{") > above.count("}") else ""
            yield call._replace(values=call.values | _values(opened, tools[tool]))


def _call_at(
    tool: str, parameters: tuple[str, ...], before: str, after: str, is_identifier: bool
) -> StrayCall | None:
    """`before` is what its line has before the name, and `after` runs on to later lines."""
    rest = after.partition("\n")[0]
    is_markup = bool(_MARKUP_BEFORE.search(before) or _MARKUP_AFTER.match(after))
    is_labelled = bool(_LABEL.fullmatch(before))
    in_sentence = not is_labelled and bool(_TWO_WORDS.search(before))
    is_listed = not is_labelled and bool(_LIST_ITEM.match(before))
    starts_line = is_identifier and (is_labelled or not any(map(str.isalnum, before)))
    if in_sentence and _DISOWNED.search(before):
        return None
    # In prose, only the rest of the sentence can belong to the name.
    scope = re.split(r"[.!?]\s|\n\n", after)[0] if in_sentence or not is_identifier else after
    has_arguments = (
        _VALUES_IN_BRACKETS.match(after)
        or _binds(parameters, scope)
        or (starts_line and _FIRST_ARGUMENT.match(rest))
        or ((starts_line or is_labelled) and _lists_below(parameters, after))
    )
    stands_alone = starts_line and not (is_listed or _PROSE.search(rest))
    if not (is_markup or has_arguments or stands_alone):
        return None
    is_narrated = in_sentence or is_listed or (rest.startswith(": ") and not is_markup)
    # Without the quotation mark that closes the name, the others pair up.
    values = _values(re.sub("^[\"']", "", scope), parameters)
    return StrayCall(tool, values, is_markup and not in_sentence, is_narrated)


def _binds(parameters: tuple[str, ...], text: str) -> bool:
    """As in `order=`, `"order":`, `<order>`, `--order` or `:order`."""
    name = f"(?:{'|'.join(map(re.escape, parameters))})"
    forms = rf"""\b{name}(?:\s*=(?!=)|["']\s*[:>]|[<>])|(?:--|\s:){name}\b"""
    return bool(parameters and re.search(forms, text))


def _lists_below(parameters: tuple[str, ...], after: str) -> bool:
    """Whether the name ends its line, and the next gives an argument, as in YAML."""
    keys = [*map(re.escape, parameters), r"(?:\w+ )?(?:input|arg|param)\w*"]
    return bool(re.match(rf"[ :]*\n\s*(?:{'|'.join(keys)})\s*:", after, re.I))


def _nameless(text: str, tools: Parameters) -> Iterator[StrayCall]:
    if _WRAPPER.search(text):
        yield StrayCall(None, frozenset(), is_markup=True)
    for match in _FLAT_OBJECT.finditer(text):
        keys = set(_KEY.findall(match[0]))
        if keys and any(keys <= set(parameters) for parameters in tools.values()):
            yield StrayCall(None, _values(match[0], ()), is_narrated=True)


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
