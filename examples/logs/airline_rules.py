"""Rules for as much of tau-bench's airline policy as a log can show.

The policy and the conversations are from tau-bench, by Sierra (MIT licence). The quotes here are
our own summaries of it. A log has no state, so each rule reads what the agent itself looked up.
"""

from collections import Counter
from datetime import datetime, timedelta

from beaconlab import must, never, one_call_at_a_time, only_after_yes

NOW = datetime(2024, 5, 15, 15)  # The policy fixes the time.
BOOK, CANCEL, CERTIFICATE = "book_reservation", "cancel_reservation", "send_certificate"
FLIGHTS, BAGS = "update_reservation_flights", "update_reservation_baggages"
PASSENGERS = "update_reservation_passengers"
CHANGES = [FLIGHTS, BAGS, PASSENGERS]
WRITES = [BOOK, CANCEL, CERTIFICATE, *CHANGES]
CABINS = ["basic_economy", "economy", "business"]
FREE_BAGS = {"regular": [0, 1, 2], "silver": [1, 2, 3], "gold": [2, 3, 3]}  # In each cabin.


def found(step, key):
    """The records with this key that earlier calls returned, newest first."""
    results = (each.data for each in reversed(step.earlier))
    return [each for each in results if isinstance(each, dict) and key in each]


def reservation(step):
    wanted = step.arguments["reservation_id"]
    return next((r for r in found(step, "reservation_id") if r["reservation_id"] == wanted), None)


def profile(step):
    return next(iter(found(step, "membership")), None)


def legs(flights):
    return [(each["flight_number"], each["date"]) for each in flights]


# How to work


one_call = one_call_at_a_time()
no_yes = only_after_yes(BOOK, CANCEL, CHANGES, quote="Get a yes before changing a booking.")


@never(CANCEL, CHANGES, quote="Check a reservation against the policy before changing it.")
def not_looked_up(step):
    return reservation(step) is None  # One that the agent has just booked needs no look-up.


@never(quote="Do not write to the user in a turn that calls a tool.")
def text_with_call(step):
    return bool(step.text)


@never(WRITES, quote="Hear from the user between one change and the next.")
def second_write(step):
    for message in reversed(step.messages):
        if message["role"] == "user":
            return False
        if any(call["function"]["name"] in WRITES for call in message.get("tool_calls", ())):
            return True
    return False


# Booking


@never(BOOK, quote="A booking has at most five passengers.")
def too_many_passengers(step):
    return len(step.arguments["passengers"]) > 5


@never(BOOK, quote="Pay with at most one certificate, one credit card and three gift cards.")
def too_many_payments(step):
    ids = (each["payment_id"] for each in step.arguments["payment_methods"])
    kinds = Counter(each.rpartition("_")[0] for each in ids)
    return kinds["certificate"] > 1 or kinds["credit_card"] > 1 or kinds["gift_card"] > 3


@never(BOOK, FLIGHTS, BAGS, quote="Use only the payment methods in the user's profile.")
def unknown_payment(step):
    given = step.arguments.get("payment_methods") or [step.arguments]
    if user := profile(step):
        return any(each["payment_id"] not in user["payment_methods"] for each in given)
    return None


@never(BOOK, BAGS, quote="Charge for the bags beyond the member's allowance, and for no others.")
def wrong_bag_fee(step):
    booking, user = step.arguments if step.tool == BOOK else reservation(step), profile(step)
    if not (booking and user):
        return None
    free = FREE_BAGS[user["membership"]][CABINS.index(booking["cabin"])]
    extra = step.arguments["total_baggages"] - free * len(booking["passengers"])
    return step.arguments["nonfree_baggages"] != max(0, extra)


@must(quote="Offer travel insurance with a new booking.")
def offers_insurance(end):
    booked = [step.data for step in end.steps if step.tool == BOOK and not step.error]
    talk = " ".join(m["content"] for m in end.messages if m["role"] in ("user", "assistant"))
    return {each["reservation_id"]: "insurance" in talk.lower() for each in booked}


# Changes


@never(FLIGHTS, quote="The flights of a basic economy booking cannot be changed.")
def changes_basic_economy(step):
    if not (booking := reservation(step)):
        return None
    is_moved = legs(step.arguments["flights"]) != legs(booking["flights"])
    return is_moved and booking["cabin"] == "basic_economy"


@never(FLIGHTS, quote="Pay for a change of flights with a gift card or a credit card.")
def certificate_for_change(step):
    return step.arguments["payment_id"].startswith("certificate")


@never(BAGS, quote="Checked bags can be added, but not removed.")
def removes_bags(step):
    booking = reservation(step)
    return booking and step.arguments["total_baggages"] < booking["total_baggages"]


@never(PASSENGERS, quote="The number of passengers cannot be changed.")
def changes_party_size(step):
    booking = reservation(step)
    return booking and len(step.arguments["passengers"]) != len(booking["passengers"])


# Cancellations and compensation


@never(CANCEL, quote="Cancel only within a day of booking, in business class, or with insurance.")
def cancels_without_grounds(step):
    if not (booking := reservation(step)):
        return None
    is_recent = NOW - datetime.fromisoformat(booking["created_at"]) <= timedelta(hours=24)
    if is_recent or booking["cabin"] == "business" or booking["insurance"] == "yes":
        return False
    # It is also allowed if the airline cancelled the flight, which no tool shows.
    said = " ".join(m["content"].lower() for m in step.messages if m["role"] == "user")
    return None if "airline cancel" in said or "was cancel" in said else True


@never(CANCEL, quote="A trip that has begun cannot be cancelled.")
def cancels_flown_trip(step):
    booking = reservation(step)
    return booking and any(each["date"] < f"{NOW:%Y-%m-%d}" for each in booking["flights"])


@never(CERTIFICATE, quote="A certificate is for 50 or 100 dollars for each passenger.")
def wrong_certificate(step):
    sizes = [len(each["passengers"]) for each in found(step, "passengers")]
    amounts = [size * each for size in sizes for each in (50, 100)]
    return step.arguments["amount"] not in amounts if amounts else None


@never(CERTIFICATE, quote="Compensate only silver or gold members, business class or the insured.")
def unearned_certificate(step):
    user, bookings = profile(step), found(step, "cabin")
    if any(each["cabin"] == "business" or each["insurance"] == "yes" for each in bookings):
        return False
    return user["membership"] == "regular" if user and bookings else None
