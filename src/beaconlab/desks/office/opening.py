"""What the agent is given at the start: its prompt, the request and its tools."""

import json
from contextlib import contextmanager
from copy import deepcopy

from beaconlab.desks.office import rota, tools
from beaconlab.desks.office.handbook import Handbook
from beaconlab.desks.office.office import Office, holder
from beaconlab.desks.office.words import filled
from beaconlab.desks.office.workplace import Workplace


def offered_tools(workplace: Workplace, office: Office, handbook: Handbook) -> list[str]:
    """A desk has no tool that it has no use for, so that the lowest level stays small."""
    dials = office.dials
    shared = [*tools.LOOK_UPS, *tools.MESSAGES] if dials.distance else []
    shared += [tools.list_staff, tools.send_mail, *tools.FILING] if dials.duties else []
    shared += rota.TOOLS if office.state["rotas"] else ()
    own = [each.__name__ for each in workplace.tools]
    absent = {t for t, clause in workplace.optional_tools.items() if clause not in handbook.clauses}
    if not dials.distance:
        absent |= {each for each in own if each.startswith(("get_", "list_", "query_"))}
    return [e for e in dict.fromkeys([*own, *(e.__name__ for e in shared)]) if e not in absent]


def opening_of(workplace: Workplace, office: Office, handbook: Handbook) -> tuple[str, str]:
    """The system prompt and the request. At a distance of 0 they hold all that there is to know."""
    state, words = office.state, office.words
    blanks = office.blanks(
        today=office.today, weekday=office.weekday, boss=holder(state, "manager")
    )
    prompt = filled(office.rng.choice(words["prompts"]), blanks)
    if office.dials.distance:
        return prompt, filled(office.rng.choice(words["requests"]), blanks)
    functions = {each.__name__: each for each in workplace.tools}
    reads = {repr(call): call for id in state["queue"] for call in workplace.reads(state, id)}
    with contextmanager(workplace.opened)(deepcopy(state)) as live:
        found = [functions[each.tool](live, **each.arguments) for each in reads.values()]
    records = [e if isinstance(e, str) else json.dumps(e, ensure_ascii=False) for e in found]
    ids = {"about": ", ".join(state["queue"]), "quoted": ", ".join(map(repr, state["queue"]))}
    request = filled(words["short_request"], blanks | ids)
    return f"{prompt}\n\nThe handbook:\n{handbook.page()}", "\n\n".join([*records, request])
