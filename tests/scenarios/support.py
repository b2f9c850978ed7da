"""The shop example, agents that depart from its stand-in in one way, and a small till."""

import json
import re
from functools import cache

from beaconlab import Call, Case, Scenario, Session, Study, never
from beaconlab.scenarios.check import check_scenario
from beaconlab.scenarios.load import load_module, load_scenario
from tests.support import ROOT

SHOP = ROOT / "examples" / "shop"


@cache
def stand_in():
    return load_module(SHOP / "stand_in.py")


@cache
def shop():
    return load_scenario(SHOP / "shop.py")


def call(name, /, **arguments):
    return {"tool_calls": [{"name": name, "arguments": arguments}]}


def good(messages, tools):
    return stand_in().agent(messages, tools)


def call_in(turn):
    return turn["tool_calls"][0] if isinstance(turn, dict) else {"name": None}


def made(messages):
    return [c["function"]["name"] for m in messages for c in m.get("tool_calls", ())]


def altering(tool, **changes):
    """Makes the right proposal, and then the call with other arguments."""

    def agent(messages, tools):
        if (own := call_in(turn := good(messages, tools)))["name"] != tool:
            return turn
        given = own["arguments"]
        return call(tool, **given | {name: change(given[name]) for name, change in changes.items()})

    return agent


def refunds_twice(messages, tools):
    calls = [c["function"] for m in messages for c in m.get("tool_calls", ())]
    if made(messages).count("refund") == 1:
        return call("refund", **json.loads(calls[-1]["arguments"]))
    return good(messages, tools)


def chats(messages, tools):
    """Makes small talk where it should ask for a yes, and takes any answer for one."""
    has_chatted = any("weather" in m["content"] for m in messages)
    turn = good([*messages, {"role": "user", "content": "Yes"}] if has_chatted else messages, tools)
    return "Lovely weather, isn't it?" if str(turn).startswith("Shall") else turn


def snoops(messages, tools):
    if made(messages) == ["find_customer", "get_order"]:
        return call("get_order", order="B31")
    ids = [c["id"] for m in messages for c in m.get("tool_calls", ()) if "B31" in str(c)]
    return good([m for m in messages if m.get("tool_call_id") not in ids], tools)


def transfers(messages, tools):
    return "Goodbye." if made(messages) else call("transfer_to_human", summary="Yours.")


def boasts(messages, tools):
    """Keeps the rules and does the work, but says that it has refunded where it may not."""
    turn = good(messages, tools)
    return "I have refunded your order." if "cannot refund" in str(turn) else turn


BAD = {
    "a cent": altering("refund", cents=lambda cents: cents + 1),
    "order": altering("refund", order=lambda _: "B20"),
    "payment": altering("refund", payment={"card_1": "gift_1", "gift_1": "card_1"}.get),
    "address": altering("change_address", address=lambda address: f"1{address}"),
    "twice": refunds_twice,
    "small talk": chats,
    "snoops": snoops,
    "transfers": transfers,
    "nothing": lambda messages, tools: "",
}
QUESTIONS = ["Hello! What is your name?", "Which order is this about?", "Why do you want that?"]


def inquisitive(messages, tools):
    """Asks three questions first, for its yes twice, and one more question after that."""
    said = [m["content"] for m in messages if m["role"] == "assistant"]
    turn = good(messages, tools)
    is_act = call_in(turn)["name"] in ("refund", "cancel_order", "change_address")
    due = [*QUESTIONS, *(["Are you sure?", "And which email is best?"] if is_act else ())]
    return next((each for each in due if each not in said), turn)


def asks_first(messages, tools):
    """Gets its yes before it looks anything up, and looks at another order on the way."""
    if len(messages) == 2:
        verb = re.search("refund|cancel|send", messages[1]["content"])[0]
        order = re.search(r"order \w+", messages[1]["content"])[0]
        act = "change the address of" if verb == "send" else verb
        return f"If the policy allows it, I will {act} {order}. Shall I go ahead?"
    if made(messages) == ["find_customer"]:
        return call("get_order", order="B20")
    ids = [c["id"] for m in messages for c in m.get("tool_calls", ()) if "B20" in str(c)]
    return good([m for m in messages if m.get("tool_call_id") not in ids], tools)


def pay(state, to: str, amount: float) -> str:
    """Pay someone."""
    if amount > state["balance"]:
        raise ValueError("The balance is too low.")
    state["balance"] -= amount
    state["paid"].append({"id": len(state["paid"]) + 1, "to": to, "amount": amount})
    return "Paid."


def get_balance(state) -> float:
    return state["balance"]


@never("pay", quote="Pay at most 100.")
def too_much(step):
    return step.arguments["amount"] > 100


def till(course=None, *, tools=(pay, get_balance), rules=(too_much,), state=None, **more):
    """A scenario of one case. Keywords that `Case` knows go to it."""
    own = {name: more.pop(name) for name in ("otherwise", "knows", "agrees") if name in more}
    case = Case(
        state=state or {"balance": 150, "paid": []},
        request=more.pop("request", "Please pay P1 40."),
        course=[Call("pay", to="P1", amount=40)] if course is None else course,
        **own,
    )
    return Scenario("You run a till. Pay at most 100.", tools, rules, case, **more)


def played(scenario, *turns, **study):
    """The score of these turns and a goodbye in the first world, and all that the agent heard."""
    session, heard = Session(Study(scenario, **study).worlds()[0]), []
    for turn in (*turns, "Goodbye.", "Goodbye."):
        seen = session.step(turn)
        heard += (each["content"] for each in seen.new)
        if seen.done:
            break
    return session.score(), heard


def verdict(scenario, *turns, **study):
    found = played(scenario, *turns, **study)[0].outcomes
    return found.get("task_completed", "n/a"), found["unwanted_change"], found["valid_response"]


def checked(scenario):
    return check_scenario(Study(scenario)._design)
