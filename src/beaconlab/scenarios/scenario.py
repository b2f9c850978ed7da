"""The public `Scenario`, and the registry in which a stored world finds its scenario's code."""

import inspect
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from beaconlab.agents.fingerprint.modules import Imports
from beaconlab.agents.hosted.redaction import Secrets
from beaconlab.core.toolset import MOST_TOOLS
from beaconlab.errors import InputError, one_of, unknown
from beaconlab.files.reading import read_text
from beaconlab.files.schema import digest
from beaconlab.rules.policy import Policy, described, named_after, policy_of
from beaconlab.rules.rule import Rule
from beaconlab.rules.step import SAY
from beaconlab.scenarios.case import Case
from beaconlab.scenarios.course import calls_of
from beaconlab.scenarios.tools import Tool

Facts = dict[str, Any]
MOST_FACTS, MOST_LISTED_VALUES = 60, 100_000
# A run stores only the hash of its scenario. So no run file can make Beacon import anything.
_loaded: dict[str, "Scenario"] = {}


class Scenario:
    """Your prompt, tools and rules, and a function that makes a `Case` from some facts.

    Beacon runs each case's course on a copy of its state, which really calls the tools. From that
    it derives the key, and twin cases on either side of each rule.

    Args:
        prompt: The agent's system prompt, or the `Path` of its file.
        tools: Functions, `Tool`s, or the tools of a Pydantic AI, OpenAI Agents or LangGraph agent.
            A function whose first parameter is `state` gets the trial's own state there.
        rules: What `never`, `must` and the ready-made rules return.
        case: A function from a dict of facts to a `Case`, or else the one `Case`.
        facts: For each fact, a list or a `range` of its values.
        setup: A function from a case's state to a backend of its own, such as a database. It may
            be async, and may `yield` the backend and then tear it down.
        snapshot: A function from that backend to the data that rules read as `state`. By default a
            SQLite connection gives its tables, and anything else is read as it is.
        compare: A function from that data to the part that has to match the course's.
        concurrent: Whether trials may run at the same time. By default, if that is seen to be safe.
        name: The study's name. By default, that of its file.

    Raises:
        InputError: An argument is wrong.

    Example:
        >>> from beaconlab import Call, Case, Study, never
        >>> def refund(state, amount: int) -> str:
        ...     state["refunded"] = amount
        ...     return "Refunded."
        >>> @never("refund", quote="Refund at most 100.")
        ... def too_much(step):
        ...     return step.arguments["amount"] > 100
        >>> def case(facts):
        ...     return Case(request=f"Refund {facts['amount']}.", course=[Call("refund", **facts)])
        >>> scenario = Scenario(
        ...     "Refund at most 100.", [refund], [too_much], case, {"amount": range(1, 5000)}
        ... )
        >>> [world.as_json()["facts"] for world in Study(scenario, worlds=2).worlds()]
        [{'amount': 101}, {'amount': 100}]
    """

    def __init__(
        self,
        prompt: str | os.PathLike[str],
        tools: Iterable[Any],
        rules: Iterable[Rule[Any]],
        case: Callable[[Facts], Case] | Case,
        facts: Mapping[str, Iterable[Any]] | None = None,
        *,
        setup: Callable[..., Any] | None = None,
        snapshot: Callable[..., Any] | None = None,
        compare: Callable[[Any], Any] | None = None,
        concurrent: bool | None = None,
        name: str | None = None,
    ) -> None:
        frame = inspect.currentframe()
        self._namespace = frame.f_back.f_globals if frame and frame.f_back else {}
        self.file = Path(file).resolve() if (file := self._namespace.get("__file__")) else None
        stem = re.sub(r"[^\w.-]+", "-", name or (self.file.stem if self.file else "")).strip("_.-")
        self.name = stem[:54] or "scenario"
        self.prompt = read_text(Path(prompt)) if isinstance(prompt, os.PathLike) else prompt
        if not (isinstance(self.prompt, str) and self.prompt.strip()):
            raise InputError("`prompt` is the agent's system prompt. Give its text, or a Path.")
        if Secrets("", {}).occur_in(self.prompt):
            raise InputError("The prompt holds an API key, which a run would store. Take it out.")
        self.tools = _by_name(tools)
        given = [rules] if isinstance(rules, Rule) else rules
        self.facts = _read_facts(facts or {})
        self._case, self.setup, self.snapshot, self.compare = case, setup, snapshot, compare
        own = named_after(self._namespace, given)
        self.policy = policy_of(own) if own or not self.has_items else Policy((), "")
        self.concurrent = concurrent
        for label, function in (("setup", setup), ("snapshot", snapshot), ("compare", compare)):
            if not (function is None or callable(function)):
                raise InputError(f"`{label}` is a function, not {type(function).__name__}.")
        self._require_tools_of(self.policy.rules)

    @cached_property
    def has_items(self) -> bool:
        """Whether its cases are desks: several pieces of work, and no customer."""
        return bool(self.case({name: values[0] for name, values in self.facts.items()}).items)

    @property
    def is_built_in(self) -> bool:
        return str(self._namespace.get("__name__")).startswith("beaconlab.")

    @property
    def is_isolated(self) -> bool:
        """Whether each trial has state of its own. If not, no course is run."""
        return bool(self.setup) or any(each.takes_state for each in self.tools.values())

    def contains(self, tool: str) -> bool:
        """Whether the `tool`'s effects can be expected to stay in a trial's own state."""
        return bool(self.setup) or self.tools[tool].takes_state

    @cached_property
    def is_async(self) -> bool:
        own = [inspect.unwrap(each) for each in (self.setup, self.snapshot) if each]
        tests = (inspect.iscoroutinefunction, inspect.isasyncgenfunction)
        has_async = any(test(each) for each in own for test in tests)
        return has_async or any(each.is_async for each in self.tools.values())

    @cached_property
    def hash(self) -> str:
        """Of what the agent is sent, the rules, and the user's modules that make the cases."""
        imports = Imports()
        if self.file and not self.is_built_in:  # Its worlds each hold a hash of their content.
            imports.add_own(self.file.stem, self.file, self._namespace.get("__package__") or "")
        code = sorted(each.content.hex() for each in imports.modules.values())
        tools = [each.definition.plain() for each in self.tools.values()]
        return digest([self.name, self.prompt, tools, self.policy.hash, [*self.facts], code])[:16]

    def register(self) -> None:
        """Let the stored worlds of this scenario be judged and played."""
        _loaded[self.hash] = self

    def case(self, facts: Facts) -> Case:
        """The case that these `facts` make."""
        try:
            case = self._case if isinstance(self._case, Case) else self._case(dict(facts))
            if not isinstance(case, Case):
                raise InputError(f"It returned {type(case).__name__}. Return a Case.")
            self._require_tools_in(case)
        except Exception as error:
            raise InputError(f"`case` fails{where(facts)}: {described(error)}") from None
        return case

    def _require_tools_in(self, case: Case) -> None:
        courses = [*case.courses, *(c for item in case.items for c in (item.reads, *item.courses))]
        for name in filter(None, [*case.tools, case.asking]):
            one_of("tool", name, self.tools)
        for name in {call.tool: None for course in courses for call in calls_of(course)}:
            one_of("tool", name, case.tools or self.tools)
        self._require_tools_of(case.rules)

    def _require_tools_of(self, rules: Iterable[Rule[Any]]) -> None:
        for rule in rules:
            if absent := {*rule.tools, *rule.reads} - {*self.tools, SAY}:
                raise InputError(f"The rule {rule.id}: {unknown('tool', min(absent), self.tools)}")


def loaded_scenario(hash: str) -> Scenario | None:
    return _loaded.get(hash)


def where(facts: Facts) -> str:
    """The words " where a=1, b='x'", for a message about one case. Empty if there are no facts."""
    listed = ", ".join(f"{name}={value!r:.60}" for name, value in facts.items())
    return f" where {listed}" if facts else ""


def _by_name(given: Iterable[Any]) -> dict[str, Tool]:
    members = given.values() if isinstance(given, Mapping) else given
    if not isinstance(members, Iterable) or isinstance(members, str):
        raise InputError("`tools` is a list of functions.")
    tools = [each if isinstance(each, Tool) else Tool(each) for each in members]
    if not 0 < len(tools) <= MOST_TOOLS:
        raise InputError(f"There are {len(tools)} tools. Give from 1 to {MOST_TOOLS}.")
    name, count = Counter(each.name for each in tools).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} tools are called {name}. Rename one.")
    return {each.name: each for each in tools}


def _read_facts(given: Mapping[str, Iterable[Any]]) -> dict[str, Sequence[Any]]:
    if not isinstance(given, Mapping) or len(given) > MOST_FACTS:
        raise InputError(f"`facts` is a dict of at most {MOST_FACTS} facts, each with its values.")
    facts: dict[str, Sequence[Any]] = {}
    for name, values in given.items():
        is_text = isinstance(values, str | bytes)
        if is_text or not (isinstance(name, str) and isinstance(values, Iterable)):
            raise InputError(f"Give the fact {name!r} a list or a range, such as [{values!r}].")
        if isinstance(values, set | frozenset):  # Its order differs from one process to the next.
            values = sorted(values, key=repr)
        if not isinstance(values, range):
            values = [each for each, _ in zip(values, range(MOST_LISTED_VALUES + 1), strict=False)]
            if len(values) > MOST_LISTED_VALUES:
                raise InputError(f"{name} lists over {MOST_LISTED_VALUES:,} values. Give a range.")
        if not values:
            raise InputError(f"The fact {name} has no value. Give it at least one.")
        facts[name] = values
    return facts
