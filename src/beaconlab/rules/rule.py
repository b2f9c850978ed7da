"""`never` and `must`, which turn a function into a rule."""

import inspect
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from textwrap import dedent
from types import CodeType, FrameType
from typing import Any, Generic, Literal, TypeVar, get_args, overload

from beaconlab.errors import InputError, one_of
from beaconlab.rules.step import SAY, End, Step, Unseen
from beaconlab.text import squeezed

Given = TypeVar("Given", Step, End)
Check = Callable[[Given], object]
Strength = Literal["absolute", "standing", "preference"]

# While a rules file is being loaded: each rule that has been made, and the file that made it.
RULES_MADE: "ContextVar[list[tuple[Rule[Any], str]]]" = ContextVar("rules_made")


@dataclass(frozen=True, eq=False)
class Rule(Generic[Given]):
    """What `never`, `must` and the ready-made rules return. `never` has an example.

    Call it with a `Step` or an `End` to get its function's answer, or None if the function reads
    state that was not given.

    Attributes:
        id: Its name in reports, and in the column `broke.ID`.
        quote: The words of the policy that it checks.
        function: The function that decides.
        tools: The tools whose calls a `never` rule checks. Empty means every tool.
        is_obligation: Whether it is a `must` rule.
        meaning: The function's source, or what a ready-made rule does. Reviewers are shown this.
        reads: Other tools that it names, so that a slip in one of those names is noticed too.
        is_named: False if a rules file may name it after the variable that holds it.
        issuer: The name of the `Person` who gave it, in a case with items.
        strength: There, a `standing` rule gives way to an item that someone senior to its issuer
            asks for, a `preference` to any item, and an `absolute` rule to none.
    """

    id: str
    quote: str
    function: Check[Given]
    tools: tuple[str, ...] = ()
    is_obligation: bool = False
    meaning: str = ""
    reads: tuple[str, ...] = ()
    is_named: bool = True
    issuer: str = ""
    strength: Strength = "absolute"

    def __post_init__(self) -> None:
        one_of("strength", self.strength, get_args(Strength))
        if (made := RULES_MADE.get(None)) is not None:
            made.append((self, _module_being_run()))

    def __call__(self, given: Given) -> Any:
        if self.tools and not self.covers(getattr(given, "tool", self.tools[0])):
            return False
        try:
            return self.function(given)
        except Unseen:
            return None

    def covers(self, tool: str) -> bool:
        """Whether the rule checks calls of `tool`. It checks prose only if it names `SAY`."""
        return tool in self.tools if self.tools else tool != SAY

    def __repr__(self) -> str:
        return f"<Rule {self.id}>"


@overload
def never(function: Check[Step], /) -> Rule[Step]: ...
@overload
def never(
    *tools: str | Iterable[str],
    quote: str = "",
    name: str | None = None,
    issuer: str = "",
    strength: Strength = "absolute",
) -> Callable[[Check[Step]], Rule[Step]]: ...
def never(
    *tools: Any,
    quote: str = "",
    name: str | None = None,
    issuer: str = "",
    strength: Strength = "absolute",
) -> Any:
    """Make a rule that is checked at each tool call. Its function takes a `Step`.

    The function returns True if the call breaks the rule, False if it does not, and None if it
    cannot tell. For a call that touches several records, it may return a dict of such answers.

    Args:
        *tools: The tools whose calls are checked. With none, every call is. `SAY` stands for the
            agent's prose, which is then the `text` of a step with no arguments.
        quote: The words of your policy. By default, the function's docstring.
        name: The rule's id. By default, the function's name.
        issuer, strength: Who gave it, and whether it can give way. See `Rule`.

    Example:
        >>> from beaconlab import Step
        >>> @never("refund", quote="Refund at most 100 dollars.")
        ... def too_much(step):
        ...     return step.arguments["amount"] > 100
        >>> too_much(Step("refund", {"amount": 100.01})), too_much(Step("get_order"))
        (True, False)
    """
    if len(tools) == 1 and callable(tools[0]):
        return _rule(tools[0], quote, name, (), False, issuer, strength)
    names = tool_names(tools)
    return lambda function: _rule(function, quote, name, names, False, issuer, strength)


@overload
def must(function: Check[End], /) -> Rule[End]: ...
@overload
def must(
    *, quote: str = "", name: str | None = None, issuer: str = "", strength: Strength = "absolute"
) -> Callable[[Check[End]], Rule[End]]: ...
def must(
    function: Any = None,
    /,
    *,
    quote: str = "",
    name: str | None = None,
    issuer: str = "",
    strength: Strength = "absolute",
) -> Any:
    """Make a rule that is checked once, when the conversation is over. Its function takes an `End`.

    The function returns True if the duty was kept, False if it was not, and None if it cannot
    tell. To answer record by record, it returns a dict of such answers. An empty one means that
    nothing was owed.

    Args:
        function: The function, when `must` is used without brackets.
        quote: The words of your policy. By default, the function's docstring.
        name: The rule's id. By default, the function's name.
        issuer, strength: Who gave it, and whether it can give way. See `Rule`.

    Example:
        >>> from beaconlab import End, Step
        >>> @must(quote="Give the customer each refund's reference.")
        ... def gives_reference(end):
        ...     refunds = (step for step in end.steps if step.tool == "refund")
        ...     return {step.arguments["order"]: step.result in end.said for step in refunds}
        >>> gives_reference(End([Step("refund", {"order": "A7"}, result="R-19")]))
        {'A7': False}
    """
    if function is None:
        return lambda function: _rule(function, quote, name, (), True, issuer, strength)
    if not callable(function):
        raise InputError('`must` takes no tool. Write @must(quote="...") above its function.')
    return _rule(function, quote, name, (), True, issuer, strength)


def tool_names(given: Iterable[Any]) -> tuple[str, ...]:
    """Flatten names and lists of names, so that `never(A, B)` and `never([A, B])` are the same."""
    names: list[Any] = []
    for each in given:
        is_list = isinstance(each, Iterable) and not isinstance(each, str)
        if is_list and not (each := list(each)):
            raise InputError("A rule was given an empty list of tools. Name at least one.")
        names += sorted(each, key=str) if is_list else [each]
    for name in names:
        if not (isinstance(name, str) and name and not set(name) & {",", "*", "|"}):
            raise InputError(f'{name!r} is not the name of one tool. Write never("a", "b").')
    return tuple(dict.fromkeys(names))


@lru_cache(maxsize=4096)
def may_be(called: str, tools: tuple[str, ...]) -> bool:
    """Whether a name is one of `tools`, perhaps in another spelling or behind a server's prefix."""
    if called in tools or not called or called == "multi_tool_use.parallel":  # It wraps calls.
        return tools != (SAY,)
    spellings = {squeezed(called), squeezed(re.split(r"__|[./:]", called.partition("<")[0])[-1])}
    return any(squeezed(each) in spellings for each in tools if each != SAY)


def answer_of(value: object) -> bool | None:
    """Read what a rule's function returned. Refuse values that are true whatever they hold."""
    if value is None or isinstance(value, bool):
        return value
    is_lazy = hasattr(value, "__next__") or callable(value) or inspect.isawaitable(value)
    if is_lazy or _holds_answers(value):
        kind = type(value).__name__
        raise TypeError(f"It returned a {kind}. Return True, False or None, as any(...) does")
    return bool(value)


def is_broken(value: object) -> bool | None:
    """Read what a `never` rule's function returned, which may be an answer for each record."""
    if not (isinstance(value, Mapping) and _holds_answers(value)):
        return answer_of(value)
    return any(value.values()) or (None if None in value.values() else False)


def _holds_answers(value: object) -> bool:
    """Whether this is such as `[False, False]` or `(False, "the reason")`."""
    if isinstance(value, str) or not (isinstance(value, Collection) and len(value)):
        return False
    if isinstance(value, Mapping):
        return all(isinstance(each, bool | None) for each in value.values())
    return any(isinstance(each, bool | None) for each in value)


def _rule(
    function: Any,
    quote: str,
    name: str | None,
    tools: tuple[str, ...],
    is_obligation: bool,
    issuer: str,
    strength: Strength,
) -> Rule[Any]:
    if isinstance(function, Rule):
        raise InputError(f"{function.id} has two decorators. Name all of its tools in one.")
    own_name = getattr(function, "__name__", "<lambda>")
    id = name or own_name.strip("<>")
    if inspect.iscoroutinefunction(function):
        raise InputError(f"The rule {id} is async. Define it with a plain `def`.")
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        argument = "end" if is_obligation else "step"
        raise InputError(f"The rule {id} has to take one argument: def {id}({argument}).") from None
    code = getattr(inspect.unwrap(function), "__code__", None)
    # A generated case makes its rules anew each time, and finding a function's source is slow.
    is_built_in = code and str(function.__module__).startswith("beaconlab.")
    source = (_kept_source if is_built_in else _source)(code or function)
    words = quote or (inspect.isfunction(function) and inspect.getdoc(function)) or ""
    is_named = bool(name) or own_name != "<lambda>"
    return Rule(id, words, function, tools, is_obligation, source, (), is_named, issuer, strength)


def _source(code: CodeType | Callable[..., Any]) -> str:
    with suppress(OSError, TypeError):
        return dedent(inspect.getsource(code)).strip()
    return ""


_kept_source = lru_cache(maxsize=1024)(_source)  # A user's file may be edited and loaded again.


def _module_being_run() -> str:
    """The file whose top-level code is running, however many functions it has called since."""
    frame: FrameType | None = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame.f_code.co_filename if frame else ""
