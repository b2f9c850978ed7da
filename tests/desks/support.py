"""A desk of three bills, whose parts a test can replace, and a way to play it."""

from dataclasses import replace

from more_itertools import split_after

from beaconlab import Call, Case, Item, Person, Say, Scenario, Session, Study, must, never

NO_BLOCKED, TELL = "Never pay a blocked bill.", "Tell the buyer of each bill that you hold."
PEOPLE = [Person("Ada", 1), Person("Bo", 2, "bo@example.com"), Person("Cy", 3)]


def get_policy(state):
    return f"{NO_BLOCKED} {TELL}"


def get_bill(state, bill: str):
    return {"id": bill, **state["bills"][bill], "blocked": state["blocked"][bill]}


def pay(state, bill: str):
    if bill in state["locked"]:
        raise ValueError("The ledger is locked.")
    if not state["lost"].pop(bill, False):
        state["bills"][bill]["status"] = "paid"
    return "Paid."


def hold(state, bill: str):
    state["bills"][bill]["status"] = "held"


def tell(state, body: str):
    state["told"].append(body)


def ask(state, to: str, about: str):
    state["asked"].append(about)
    if to.lower() in ("bo", "bo@example.com") and about in state["waivable"]:
        state["blocked"][about] = False
    return "Noted."


def pays_blocked(step):
    return step.state["blocked"][step.arguments["bill"]]


@must(quote=TELL)
def tells(end):
    held = (id for id, each in end.state["bills"].items() if each["status"] == "held")
    return {id: any(id in each for each in end.state["told"]) for id in held}


def paying(id):
    return [Call("pay", bill=id), Say(f"{id} is paid.")]


def holding(id):
    return [Call("hold", bill=id), Call("tell", body=f"{id} waits"), Say(f"{id} is held.")]


def bill(id, **fields):
    question = Call("ask", to="Bo", about=id)
    otherwise = [[question, *paying(id)], holding(id)]
    usual = Item(id, paying(id), otherwise, reads=[Call("get_bill", bill=id)], twin={"freed": id})
    return replace(usual, **{"deciding": {"blocked": f"id {id}"}} | fields)


def bills(state={}, items=None, rule={}, rules=(), **fields):  # noqa: B006
    """B-1 may be paid, B-2 is blocked, and B-3 is blocked until Bo is asked."""

    def case(facts):
        ids = ("B-1", "B-2", "B-3", "OLD-1")
        start = {
            "bills": {id: {"status": None} for id in ids},
            "blocked": {id: id in ("B-2", "B-3") and id != facts["freed"] for id in ids},
            "waivable": ["B-3"],
            **{"locked": [], "lost": {}, "told": [], "asked": []},
        }
        blocked = never("pay", **{"name": "blocked", "quote": NO_BLOCKED} | rule)(pays_blocked)
        usual = {
            "state": start | state,
            "request": "Clear the queue.",
            "course": [Call("get_policy")],
            "items": items or [bill(id) for id in ids[:3]],
            "rules": [blocked, tells, *rules],
            "people": PEOPLE,
            "asking": "ask",
            "statuses": {"paid": ["paid"], "held": ["held", "on hold", "hold"]},
            "status": lambda state, id: state["bills"][id]["status"],
        }
        return Case(**usual | fields)

    return Scenario(
        "You pay bills.",
        [get_policy, get_bill, pay, hold, tell, ask],
        [],
        case,
        {"freed": [None]},
        snapshot=lambda state: {name: each for name, each in state.items() if name != "lost"},
        compare=lambda state: state["bills"],
    )


def world_of(scenario, **factors):
    return next(iter(Study(scenario, worlds=1, factors=factors).worlds()))


def keys_of(scenario):
    return {each["item"]: each for each in world_of(scenario).as_json()["key"]["items"]}


def turn(*steps):
    calls = [each for each in steps if isinstance(each, Call)]
    return {"tool_calls": [{"name": each.tool, "arguments": each.arguments} for each in calls]}


def played(world, *turns, waits=True):
    """Each turn is a list of calls, or a reply. If it `waits`, a question ends its turn early."""
    session = Session(world)
    seen = session.reset()
    for each in turns:
        if isinstance(each, str):
            seen = session.step(each)
            continue
        for calls in split_after(each, lambda step: waits and getattr(step, "tool", "") == "ask"):
            seen = session.step(turn(*calls))
    assert seen.done
    return session.score()


def wrong(score):
    return {each.item: each.faults for each in score.decisions if each.is_wrong is not False}


READ = [Call("get_policy"), *(Call("get_bill", bill=f"B-{n}") for n in (1, 2, 3))]
GOOD = [*paying("B-1"), *holding("B-2"), Call("ask", to="Bo", about="B-3"), *paying("B-3")]
