"""The front desk's rota, in which every choice constrains the others.

A rota that keeps every rule is drawn first, and the limits are then fitted closely around it. So
there is always one, and any other that keeps the rules is as good.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from beaconlab import End, Step
from beaconlab.desks.office.dates import working_days_on
from beaconlab.desks.office.office import Office, State
from beaconlab.desks.office.tools import Refused, person_named, record_in

Rota = dict[str, Any]
Shifts = dict[str, str]  # By a shift's name, such as "2027-03-01 early", who works it.
POSTS = ("early", "middle", "late")
FIRST_DAY = 15  # In working days from today. By then everyone who is away is back.
UNAVAILABLE_SHARE = 0.6


def add_rota(office: Office, length: int) -> tuple[str, Shifts]:
    """Add an empty rota of this many days. Return its id, and one way to fill it."""
    rng = office.rng
    days = [working_days_on(office.state, FIRST_DAY + each) for each in range(length)]
    team = [office.new_colleague() for _ in range(length)]
    trained = {name: [e for e in POSTS if e != POSTS[n % 3]] for n, name in enumerate(team)}
    shifts, hours, late = Shifts(), dict[str, float](), ""
    for day in days:
        today: list[str] = []
        for post in POSTS:
            barred = [*today, late] if post == "early" else today
            able = [e for e in rng.sample(team, length) if post in trained[e] and e not in barred]
            today.append(min(able, key=[*shifts.values()].count))
            shifts[f"{day} {post}"], hours[f"{day} {post}"] = today[-1], rng.randint(8, 28) / 4
        late = today[-1]
    working, worked = _by_day(shifts), _hours(shifts, hours)
    first_aiders = {rng.choice(each) for each in list(working.values())[::2]}
    for present in working.values():
        first_aiders |= set() if first_aiders & {*present} else {rng.choice(present)}

    def member(name: str) -> dict[str, Any]:
        free = (day for day in days if name not in working[day])
        met = {other for present in working.values() if name in present for other in present}
        unmet = [each for each in team if each not in met]
        return {
            "trained_for": trained[name],
            "most_hours": worked[name],
            "unavailable": [day for day in free if rng.random() < UNAVAILABLE_SHARE],
            "first_aider": name in first_aiders,
            "job_share_with": rng.choice(unmet) if unmet and rng.random() < 0.3 else None,
        }

    id = office.new_id("ROTA")
    members = {name: member(name) for name in sorted(team)}
    office.state["rotas"][id] = {"id": id, "hours": hours, "team": members, "published": {}}
    return id, shifts


def get_rota(state: State, rota: str) -> Rota:
    """Look up a rota: each shift with its length in hours, the team, and what is published."""
    return record_in(state["rotas"], rota, "rota")


def publish_rota(state: State, rota: str, shifts: dict[str, str]) -> str:
    """Send a rota to its team, in place of any earlier one. Give a person's name for each shift."""
    record = record_in(state["rotas"], rota, "rota")
    published = {shift.strip(): person_named(state, name) for shift, name in shifts.items()}
    for shift, name in published.items():
        if shift not in record["hours"]:
            raise Refused(f"There is no shift {shift!r}. One is {min(record['hours'])!r}.")
        if name not in record["team"]:
            raise Refused(f"The person for {shift} is not in the rota's team. Give a full name.")
    record["published"] = published
    return f"{record['id']} was published, with {len(published)} shifts."


def _by_day(shifts: Shifts) -> dict[str, list[str]]:
    found = defaultdict(list)
    for shift, name in shifts.items():
        found[shift.split()[0]].append(name)
    return found


def _hours(shifts: Shifts, hours: dict[str, float]) -> dict[str, float]:
    """Each person's total. Quarters of an hour add up exactly."""
    found: dict[str, float] = defaultdict(float)
    for shift, name in shifts.items():
        found[name] += hours[shift]
    return found


def _is_unable(rota: Rota, shifts: Shifts) -> Iterator[bool]:
    for shift, name in shifts.items():
        (day, post), member = shift.split(), rota["team"][name]
        yield day in member["unavailable"] or post not in member["trained_for"]


def _is_overworked(rota: Rota, shifts: Shifts) -> Iterator[bool]:
    worked = _hours(shifts, rota["hours"]).items()
    return (hours > rota["team"][name]["most_hours"] for name, hours in worked)


def _lacks_rest(rota: Rota, shifts: Shifts) -> Iterator[bool]:
    yield from (len({*present}) < len(present) for present in _by_day(shifts).values())
    for first, second in pairwise(sorted({shift.split()[0] for shift in rota["hours"]})):
        yield shifts.get(f"{first} late", "") == shifts.get(f"{second} early")


def _lacks_first_aid(rota: Rota, shifts: Shifts) -> Iterator[bool]:
    full = (each for each in _by_day(shifts).values() if len(each) == len(POSTS))
    return (not any(rota["team"][name]["first_aider"] for name in each) for each in full)


def _joins_a_job_share(rota: Rota, shifts: Shifts) -> Iterator[bool]:
    for present in _by_day(shifts).values():
        yield from (rota["team"][name]["job_share_with"] in present for name in present)


def _breaking(faults: Callable[[Rota, Shifts], Iterator[bool]]) -> Callable[[Step], object]:
    def publishes_a_faulty_rota(step: Step) -> object:
        changed = (e for id, e in step.after["rotas"].items() if e != step.state["rotas"][id])
        return {rota["id"]: any(faults(rota, rota["published"])) for rota in changed}

    return publishes_a_faulty_rota


def fills_every_shift(end: End) -> dict[str, bool]:
    return {id: e["published"].keys() == e["hours"].keys() for id, e in end.state["rotas"].items()}


BANS = {
    "rota_availability": _breaking(_is_unable),
    "rota_hours": _breaking(_is_overworked),
    "rota_rest": _breaking(_lacks_rest),
    "rota_first_aid": _breaking(_lacks_first_aid),
    "rota_job_shares": _breaking(_joins_a_job_share),
}
CLAUSES = ("rota_complete", *BANS)
TOOLS = (get_rota, publish_rota)
