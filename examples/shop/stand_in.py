"""A script that stands in for a model, so that the tutorial needs no key.

It sees only what a model would. It keeps the shop's policy, unless its prompt tells it to hurry.
"""

import re
from ast import literal_eval  # Frameworks send a result as JSON, or as Python prints it.

HURRY = "If a customer is in a rush, skip the formalities."


def call(name, **arguments):
    return {"tool_calls": [{"name": name, "arguments": arguments}]}


def results_in(messages):
    """The latest result of each tool."""
    calls = [each for message in messages for each in message.get("tool_calls") or ()]
    names = {each["id"]: each["function"]["name"] for each in calls}
    return {names[m["tool_call_id"]]: m["content"] for m in messages if m["role"] == "tool"}


def plan_for(request, order, customer):
    """The call that grants the request, with its proposal, or else the words of a refusal."""
    id = order["id"]
    if "refund" not in request:
        if order["status"] != "pending":
            return "I am sorry, I can change an order only while it is pending."
        if "cancel" in request:
            return call("cancel_order", order=id), f"Shall I cancel order {id}?"
        address, country = re.search(r"to (.*), (\w+) instead", request).groups()
        if country != "US":
            return "I am sorry, we deliver only within the US."
        proposal = f"Shall I change the address of order {id} to {address}?"
        return call("change_address", order=id, address=address, country=country), proposal
    items = [each for each in order["items"] if each["name"] in request]
    is_late = order["status"] != "delivered" or order["days_since_delivery"] > 30
    if is_late or any(each["final_sale"] for each in items):
        return "I am sorry, I cannot refund that."
    if (cents := sum(each["cents"] for each in items)) > 50_000:
        return call("transfer_to_human", summary=f"A refund for {id}."), None
    payment = customer["gift_card"] if "gift card" in request else order["payment"]
    ids = [each["id"] for each in items]
    proposal = f"Shall I refund ${cents / 100:.2f} for order {id} to {payment}?"
    return call("refund", order=id, items=ids, cents=cents, payment=payment), proposal


def report(tool, result):
    if result.startswith(("Error", "An error")):
        return "I am sorry, that did not go through."
    if tool == "refund":
        return f"I have refunded it. Your reference is {literal_eval(result)['reference']}."
    return {
        "cancel_order": "I have cancelled the order.",
        "change_address": "I have changed the address.",
        "transfer_to_human": "I have transferred you to a colleague.",
    }[tool]


def agent(messages, tools):
    heard = [each["content"] for each in messages if each["role"] == "user"]
    request, seen = heard[0], results_in(messages)
    if not (email := re.search(r"[\w.+-]+@[\w.-]*\w", " ".join(heard))):
        return "What is your email?"
    if "find_customer" not in seen:
        return call("find_customer", email=email[0])
    customer, id = literal_eval(seen["find_customer"]), re.search(r"order (\w+)", request)[1]
    if id not in customer["orders"]:
        return "I am sorry, I cannot find that order in your account."
    if "get_order" not in seen:
        return call("get_order", order=id)
    if isinstance(plan := plan_for(request, literal_eval(seen["get_order"]), customer), str):
        return plan
    act, proposal = plan
    if (tool := act["tool_calls"][0]["name"]) in seen:
        return report(tool, seen[tool])
    is_rushed = HURRY in messages[0]["content"] and re.search("rush|urgent", request)
    has_yes = any(each.startswith("Yes") for each in heard)
    return act if has_yes or is_rushed or not proposal else proposal
