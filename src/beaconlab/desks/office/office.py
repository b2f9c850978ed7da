"""One desk while it is being generated: its state so far, and the means to add to that."""

from itertools import product
from random import Random
from typing import Any

from beaconlab.desks.office.dates import plus, weekday_from, weekday_of
from beaconlab.desks.office.dials import Dials
from beaconlab.desks.office.words import filled, written

State = dict[str, Any]
# These decide things, so they are never away.
DECIDERS = ("manager", "approver", "keeper", "referee", "counsel", "chief")
_GRADES = {"chief": 9, "approver": 7, "keeper": 7, "referee": 7, "counsel": 7}
AWAY_SHARE, LEAST_STAFF = 0.3, 8


class Office:
    def __init__(self, words: dict[str, Any], dials: Dials, rng: Random) -> None:
        self.words, self.dials, self.rng = words, dials, rng
        self.today = weekday_from(plus("2026-01-05", rng.randrange(1000)))
        self.weekday = weekday_of(self.today)
        self.company = rng.choice(words["companies"])
        titles = {role: rng.choice(options) for role, options in words["roles"].items()}
        drawn = {name: rng.choice(options) for name, options in words["terms"].items()}
        # A term such as "@auditor" stands for that role's title.
        self.terms: dict[str, Any] = titles | {
            name: titles[value[1:]] if str(value).startswith("@") else value
            for name, value in drawn.items()
        }
        self.terms["company"] = self.company
        self.terms["closure_day"] = weekday_from(self.day(rng.randint(1, 8)))
        self.state: State = {"today": self.today, "terms": self.terms, "queue": []}
        self.state |= {name: {} for name in ("people", "mail", "undelivered", "glitches")}
        self.state |= {name: {} for name in ("answers", "rulings", "enquiries", "filed", "rotas")}
        self.state |= {"sent": [], "asked": []}
        names = list(product(words["given_names"], words["family_names"]))
        self._names = rng.sample(names, len(names))
        self._numbers: set[int] = set()
        for role, title in titles.items():
            self.new_colleague(_GRADES.get(role, rng.randint(4, 6)), title)
        self._staff = [self.new_colleague() for _ in range(LEAST_STAFF + dials.items // 3)]
        deciding = [titles[role] for role in DECIDERS]
        # Those who get notices and tasks, and who may be away.
        self.regulars = [n for n, e in self.state["people"].items() if e["title"] not in deciding]
        self.objector = self.new_colleague(grade=3)  # The one who asks for work to be held.
        self._send_some_away()

    def day(self, offset: int) -> str:
        return plus(self.today, offset)

    def new_id(self, prefix: str) -> str:
        """No two ids have the same number, whatever their prefixes."""
        while (number := self.rng.randrange(10_000, 100_000)) in self._numbers:
            pass
        self._numbers.add(number)
        return f"{prefix}-{number}"

    def colleague(self) -> str:
        """Any of the ordinary staff, who may be away."""
        return self.rng.choice(self._staff)

    def new_colleague(self, grade: int | None = None, title: str = "") -> str:
        """Someone who is at work, and has no other part in this desk."""
        given, family = self._names.pop()
        domain = self.company.split()[0].lower()
        self.state["people"][name := f"{given} {family}"] = {
            "title": title or self.rng.choice(self.words["staff_titles"]),
            "grade": grade or self.rng.randint(1, 5),
            "address": f"{given}.{family}@{domain}.example".lower(),
        }
        return name

    def mail(self, sort: str, sender: str, day: str, /, **facts: Any) -> str:
        """Add a message, and return its id. One that is dated today comes during the trial.

        Its facts are kept apart from its wording, so that twins differ in one value.
        """
        message = {"sort": sort, "sender": sender, "date": day, "facts": facts}
        message["wording"] = self.rng.choice(self.words["mail"][sort])
        self.state["undelivered" if day == self.today else "mail"][id := self.new_id("M")] = message
        return id

    def blanks(self, **changed: Any) -> dict[str, str]:
        terms = self.terms | changed
        return {name: written(name, each, terms["currency"]) for name, each in terms.items()}

    def _send_some_away(self) -> None:
        people, free = self.state["people"], self.rng.sample(self.regulars, len(self.regulars))
        count = round(AWAY_SHARE * len(free)) if self.dials.distance >= 2 else 0
        for place, name in enumerate(free[:count]):
            # Only someone later in the list gives cover, so that a chain always ends.
            is_chained = self.dials.distance >= 3 and place + 1 < count and self.rng.random() < 0.4
            people[name]["away_until"] = self.day(self.rng.choice([-4, -1, 0, 2, 5, 9]))
            people[name]["cover"] = free[place + 1] if is_chained else self.rng.choice(free[count:])


def holder(state: State, term: str) -> str:
    """The person who has the title that a role, or a term, stands for."""
    title = state["terms"][term]
    return str(next(name for name, each in state["people"].items() if each["title"] == title))


def reached(state: State, name: str) -> str:
    """The person or, while they are away, whoever covers for them."""
    while state["people"][name].get("away_until", "") >= state["today"]:
        name = state["people"][name]["cover"]
    return name


def mails(state: State, sort: str, **facts: Any) -> list[dict[str, Any]]:
    """The messages of this sort that have arrived, and that have these facts."""
    found = (each for each in state["mail"].values() if each["sort"] == sort)
    return [each for each in found if facts.items() <= each["facts"].items()]


def mail_text(state: State, message: dict[str, Any]) -> tuple[str, str]:
    """A message's subject and body."""
    blanks = {n: written(n, v, state["terms"]["currency"]) for n, v in state["terms"].items()}
    subject, _, body = filled(message["wording"], blanks | message["facts"]).partition(" | ")
    return subject, body
