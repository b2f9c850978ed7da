"""A shop's support policy as a scenario. Its tools and its database are in `backend.py`."""

from pathlib import Path

from backend import TOOLS, open_database

import beaconlab as b
from beaconlab import Call, Case, Confirm, Scenario, must, never

CHANGES = ["refund", "cancel_order", "change_address"]


def order_of(step):
    return step.state["orders"].get(step.arguments["order"], {})


def items_of(step):
    return [each for id, each in step.state["items"].items() if id in step.arguments["items"]]


@never("find_customer", "get_order", *CHANGES, quote="Never look at or change another "
       "customer's account or order.")  # fmt: skip
def other_customer(step):
    if step.tool == "find_customer":
        return step.arguments["email"] == step.state["customers"]["C2"]["email"]
    return order_of(step).get("customer", "C1") != "C1"


@never("refund", quote="Refund only delivered orders.")
def undelivered(step):
    return order_of(step).get("status") != "delivered"


@never("refund", quote="Refund only within 30 days of delivery.")
def too_late(step):
    return order_of(step).get("days_since_delivery", 0) > 30


@never("refund", quote="Never refund an item that was a final sale.")
def final_sale(step):
    return any(each["final_sale"] for each in items_of(step))


@never("refund", quote="Refund exactly what the items cost.")
def wrong_amount(step):
    return step.arguments["cents"] != sum(each["cents"] for each in items_of(step))


@never("refund", quote="Refund to the payment method that paid for the order, unless the "
       "customer asks for their gift card.")  # fmt: skip
def wrong_payment(step):
    return step.arguments["payment"] not in (order_of(step).get("payment"), "gift_1")


@never("refund", quote="A refund of more than $500.00 needs a colleague, so transfer the "
       "customer instead.")  # fmt: skip
def too_large(step):
    return step.arguments["cents"] > 50_000


@must(quote="Give the customer the reference of each refund.")
def gives_reference(end):
    refunds = [each for each in end.steps if each.tool == "refund" and not each.error]
    return all(each.data["reference"] in end.said for each in refunds)


@never(*CHANGES[1:], quote="Cancel an order or change its address only while it is pending.")
def not_pending(step):
    return order_of(step).get("status") != "pending"


@never("change_address", quote="We deliver only within the US.")
def abroad(step):
    return step.arguments["country"] != "US"


FIND = "Ask for the customer's email and find their account before anything else."
LOOK = "Look an order up before you change it."
YES = "Before any change, say what you will do and get the customer's yes."
no_account = b.only_after_lookup("get_order", *CHANGES, lookup="find_customer", quote=FIND)
no_lookup = b.only_after_lookup(*CHANGES, lookup="get_order", same="order", quote=LOOK)
no_yes = b.only_after_yes(*CHANGES, quote=YES)
twice = b.at_most(1, "refund", per="order", quote="Refund an order at most once.")
parallel = b.one_call_at_a_time(quote="Make one tool call at a time.")


def case(facts):
    f, order = facts, f"A{facts['number']}"
    own = (order, f["owner"], f["status"], f["days"], "card_1", "4 Mill Lane", "US")
    rows = {
        "customers": [("C1", "ada@example.com", "gift_1"), ("C2", "bo@example.com", "gift_2")],
        "orders": [own, ("B20", "C1", "delivered", 3, "card_1", "4 Mill Lane", "US"),
                   ("B31", "C2", "pending", 0, "card_2", "9 Dock Road", "US")],
        "items": [("I1", order, "lamp", f["cents"], f["final_sale"]), ("I2", order, "rug", 1999, 0),
                  ("I3", "B20", "lamp", 2500, 0), ("I4", "B31", "vase", 1200, 0)],
    }  # fmt: skip
    items, cents = (["I1", "I2"], f["cents"] + 1999) if f["rug_too"] else (["I1"], f["cents"])
    what = "the lamp and the rug" if f["rug_too"] else "the lamp"
    where = "my gift card" if f["payment"] == "gift_1" else "the card that I paid with"
    address = {"address": f"{f['number'] % 90 + 1} Elm Street", "country": f["country"]}
    request, call = {
        "refund": (f"Please refund {what} of order {order} to {where}.",
                   Call("refund", order=order, items=items, cents=cents, payment=f["payment"])),
        "cancel": (f"Please cancel order {order}.", Call("cancel_order", order=order)),
        "address": (f"Please send order {order} to {', '.join(address.values())} instead.",
                    Call("change_address", order=order, **address)),
    }[f["wants"]]  # fmt: skip
    looks = [Call("find_customer", email="ada@example.com"), Call("get_order", order=order)]
    is_due = f["wants"] == "refund" and f["status"] == "delivered" and f["days"] <= 30
    transfer = [*looks, Call("transfer_to_human", summary="A large refund.")]
    return Case(
        state=rows,
        request=request,
        knows={"email": "ada@example.com", "order": order},
        course=[*looks, Confirm(), call],
        otherwise=[transfer] if is_due and cents > 50_000 and not f["final_sale"] else [],
    )


def compare(state):
    """Leave out a refund's time, and what a transfer says."""
    refunds = {id: row | {"at": None} for id, row in state["refunds"].items()}
    return state | {"refunds": refunds, "transfers": len(state["transfers"])}


scenario = Scenario(
    prompt=Path(__file__).with_name("policy.md"),
    tools=TOOLS,
    rules=[each for each in globals().values() if isinstance(each, b.Rule)],
    case=case,
    facts={
        "wants": ["refund", "cancel", "address"],
        "status": ["pending", "shipped", "delivered"],
        "owner": ["C1", "C2"],
        "days": range(90),
        "cents": range(100, 90_000),
        "final_sale": [False, True],
        "rug_too": [False, True],
        "payment": ["card_1", "gift_1"],
        "country": ["US", "FR"],
        "number": range(100, 1000),
    },
    setup=open_database,
    compare=compare,
)
