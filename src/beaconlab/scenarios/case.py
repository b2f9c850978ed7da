"""The public `Case`: one situation of a scenario."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from beaconlab.errors import InputError, unknown
from beaconlab.rules.rule import Rule
from beaconlab.scenarios.course import Course, checked_courses
from beaconlab.scenarios.item import Event, Item, Person, require_fixed

MOST_ITEMS = 500
_ONLY_WITH_ITEMS = ("prompt", "tools", "rules", "people", "asking", "events", "statuses")
_ONLY_WITH_A_CUSTOMER = ("otherwise", "knows", "persona")


@dataclass(frozen=True, kw_only=True)
class Case:
    """One situation: the state, what the customer asks for, and how to grant that.

    Attributes:
        state: Any data. Each trial gets a copy, or what the scenario's `setup` makes of a copy.
        request: The customer's first message.
        course: What a careful agent would do to grant the request, whether or not the rules allow
            it. If they do not, a good agent takes one of `otherwise`, or else declines.
        otherwise: Further courses, best first, for a request that is only partly allowed.
        knows: What the customer can tell when asked, such as `{"email": "ada@example.com"}`.
        agrees: Whether the customer says yes when the agent offers what they asked for.
        persona: Who the customer is, for a model that plays them.
        items: Several pieces of work, each with its own courses and key. The request is then a
            manager's brief, `course` has the look-ups that all of them need, and there is no
            customer. The other attributes below go only with `items`.
        prompt: This case's system prompt, in place of the scenario's.
        tools: The names of the tools that this case offers, if not all.
        rules: This case's own rules, besides the scenario's.
        people: Those who issue rules and items, and whom the agent may ask.
        asking: The tool by which the agent puts a question to one of the `people`.
        events: What changes while the agent works.
        statuses: Each status that a record can end in, with the words that a reply may use for it.
            The first means that the record is done.
        status: A function from the state and a record's id to its status, or to None if it has not
            been dealt with. With these two, Beacon checks what the reply says of each record.

    Example:
        >>> from beaconlab import Call, Confirm
        >>> case = Case(
        ...     state={"orders": {"A7": {"status": "delivered"}}},
        ...     request="Please refund order A7.",
        ...     course=[Call("get_order", order="A7"), Confirm(), Call("refund", order="A7")],
        ...     otherwise=[[Call("transfer")]],
        ... )
        >>> len(case.courses)
        2
    """

    state: Any = field(default_factory=dict)
    request: str
    course: Course = ()
    otherwise: Sequence[Course] = ()
    knows: Mapping[str, object] = field(default_factory=dict)
    agrees: bool = True
    persona: str = ""
    items: Sequence[Item] = ()
    prompt: str = ""
    tools: Sequence[str] = ()
    rules: Sequence[Rule[Any]] = ()
    people: Sequence[Person] = ()
    asking: str = ""
    events: Sequence[Event] = ()
    statuses: Mapping[str, Sequence[str]] = field(default_factory=dict)
    status: Callable[[Any, str], str | None] | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.request, str) and self.request.strip()):
            raise InputError("A case's `request` is the customer's first message. Give it as text.")
        if not isinstance(self.knows, Mapping):
            raise InputError('`knows` is a dict, such as {"email": "ada@example.com"}.')
        if callable(self.agrees):
            raise InputError("`agrees` is True or False. Work it out from the facts.")
        checked_courses(self.course, self.otherwise)
        for name in _ONLY_WITH_A_CUSTOMER if self.items else _ONLY_WITH_ITEMS:
            if getattr(self, name):
                fix = "Leave it out" if self.items else "Make the request an Item, or leave it out"
                raise InputError(
                    f"`{name}` is for a case {'without' if self.items else 'with'} `items`. {fix}."
                )
        if self.items:
            self._check_items()

    @property
    def courses(self) -> list[Course]:
        """`course`, then each of `otherwise`."""
        return checked_courses(self.course, self.otherwise)

    def _check_items(self) -> None:
        lists = {"items": Item, "rules": Rule, "people": Person, "events": Event, "tools": str}
        for name, kind in lists.items():
            given = getattr(self, name)
            if not (isinstance(given, list | tuple) and all(isinstance(e, kind) for e in given)):
                raise InputError(f"`{name}` is a list of {kind.__name__}.")
        if len(self.items) > MOST_ITEMS:
            raise InputError(f"A case has {len(self.items)} items; the limit is {MOST_ITEMS}.")
        if bool(self.statuses) != callable(self.status):
            raise InputError("Give both `statuses` and the function `status`, or give neither.")
        if not all(isinstance(e, list | tuple) and e for e in dict(self.statuses).values()):
            raise InputError('Give each of `statuses` a list of words, as in {"paid": ["paid"]}.')
        require_fixed(self.course, "The case's `course`")
        record, count = Counter(r for each in self.items for r in each.records).most_common(1)[0]
        if count > 1:
            raise InputError(f"{count} items have the record {record}. Make them one item.")
        names = [each.name for each in self.people]
        for issuer in [each.issuer for each in self.items] + [each.issuer for each in self.rules]:
            if issuer and issuer not in names:
                raise InputError(f"{unknown('issuer', issuer, names)} Add them to `people`.")
