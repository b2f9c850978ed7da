"""Who really gets a notice or a task: handovers, cover, sudden absences and part-time weeks."""

from dataclasses import replace

from beaconlab.desks.office.dates import WEEKDAYS, working_days_on
from beaconlab.desks.office.office import DECIDERS, Office, State
from beaconlab.desks.office.workplace import Entry, Owed, Task

PART_TIME_SHARE, HANDOVER_SHARE = 0.4, 0.4


def add_handovers(office: Office) -> None:
    """Some people have passed one department's items on, or soon will. Some work part time."""
    people, rng = office.state["people"], office.rng
    # A handover is looked at only for the person first named, so none comes from a stand-in.
    covers = {each.get("cover") for each in people.values()}
    free = [e for e in office.regulars if e not in covers and "away_until" not in people[e]]
    for name in rng.sample(free, round(HANDOVER_SHARE * len(free))):
        for department in rng.sample(office.words["departments"], 2):
            facts = {"successor": office.new_colleague(), "department": department}
            effective = office.day(rng.choice([-9, -3, 0, 0, 1, 4]))
            office.mail(
                "handover", name, office.day(-rng.randint(10, 25)), effective=effective, **facts
            )
    deciding = {office.terms[each] for each in DECIDERS}
    today = office.weekday
    for person in (each for each in people.values() if each["title"] not in deciding):
        if rng.random() < PART_TIME_SHARE:
            days = rng.sample([each for each in WEEKDAYS if each != today], rng.randint(1, 2))
            person["days_off"] = sorted(days, key=WEEKDAYS.index)


def add_absences(office: Office, count: int, handbook: str) -> None:
    """People whom the handbook names go home during the day, when work has been sent to them."""
    people = office.state["people"]
    named = (each for each in office.regulars if people[each]["title"] in handbook)
    present = [each for each in named if people[each].get("away_until", "") < office.today]
    for name in office.rng.sample(present, min(count, len(present))):
        office.mail("absence", name, office.today, stand_in=office.new_colleague())


class Router:
    def __init__(self, state: State) -> None:
        self._state, self._people = state, state["people"]
        messages = (state["mail"] | state["undelivered"]).items()
        self._absences = {
            e["sender"]: (id, e["facts"]) for id, e in messages if e["sort"] == "absence"
        }
        self._handovers = {
            (each["sender"], each["facts"]["department"]): (id, each["facts"])
            for id, each in messages
            if each["sort"] == "handover"
        }

    def routed(self, owed: Owed, department: str) -> tuple[Owed, list[str]]:
        """What is owed by the end of the day, and the ids of the messages that decide that."""
        if isinstance(owed, Entry):
            return owed, []
        to, today, messages = owed.to, self._state["today"], []
        if handover := self._handovers.get((to, department)):
            messages.append(handover[0])
            to = handover[1]["successor"] if handover[1]["effective"] <= today else to
        while self._people[to].get("away_until", "") >= today:
            to = self._people[to]["cover"]
        if absence := self._absences.get(to):
            messages.append(absence[0])
            to = absence[1]["stand_in"]
        if isinstance(owed, Task) and isinstance(owed.due, int):
            days_off = self._people[to].get("days_off", ())
            return Task(to, working_days_on(self._state, owed.due, days_off)), messages
        return replace(owed, to=to), messages
