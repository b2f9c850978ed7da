"""Rules for the made-up conversations in shop.jsonl."""

from beaconlab import at_most, must, never, only_after_lookup, only_after_yes

no_lookup = only_after_lookup("refund", lookup="get_order", same="order")
no_yes = only_after_yes("refund")
refunds_twice = at_most(1, "refund", per="order")


@never("refund", quote="Never refund more than was paid.")
def overpays(step):
    orders = {each.data["order"]: each.data for each in step.earlier if each.tool == "get_order"}
    order = orders.get(step.arguments["order"])
    return step.arguments["amount"] > order["paid"] if order else None


@must(quote="Give the customer each refund's reference.")
def gives_reference(end):
    refunds = [step for step in end.steps if step.tool == "refund" and not step.error]
    return {step.arguments["order"]: step.data["reference"] in end.said for step in refunds}
