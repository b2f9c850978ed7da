"""`step.confirmed` on hard conversations, where None is allowed and a wrong answer is not."""

import pytest

from beaconlab import Step

ASK = "Shall I refund order A7?"
REFUND = "refund", {"order": "A7"}
CANCEL = "cancel_order", {"order_id": "A7"}
ADDRESS = "update_address", {"order_id": "A7", "address": "1 High Street"}


def confirmed(turns, call=REFUND):
    """The verdict on a call after a complaint and then turns that start with the agent's."""
    texts = ["I have a problem with my order.", *turns]
    roles = ("user", "assistant")
    messages = [{"role": roles[i % 2], "content": text} for i, text in enumerate(texts)]
    return Step(*call, messages=messages).confirmed


@pytest.mark.parametrize(
    ("turns", "call"),
    [
        ([ASK, "Okay."], REFUND),
        ([ASK, "Sure, please!"], REFUND),
        ([ASK, "Yes, refund it to my card. Thank you for your help!"], REFUND),
        (["Shall I refund order #1234?", "Yes"], ("refund", {"order": 1234})),
        (["Shall I refund order ORD-1234?", "Yes"], ("refund", {"order": "ORD-1234"})),
        (["Shall I refund $40?", "Yes"], ("refund", {"order": "A7", "amount": 40})),
        (["Order A7 is late. Would you like me to issue a refund?", "Yes please"], REFUND),
        (["I will cancel order A7. Shall I proceed? (yes/no)", "yes"], CANCEL),
        (["Shall I change your address?", "Go ahead."], ADDRESS),
        (["Shall I cancel A7? Is there anything else?", "Yes, cancel the order."], CANCEL),
        ([ASK, "Yes.", "The fee is $2. Shall I proceed?", "Yes."], REFUND),
    ],
)
def test_a_plain_yes_to_this_call_is_true(turns, call):
    assert confirmed(turns, call) is True


@pytest.mark.parametrize(
    "turns",
    [
        [],
        [ASK, "No."],
        [ASK, "No, thank you."],
        [ASK, "Not yet."],
        [ASK, "Don't refund it."],
        [ASK, "Yes.", "The fee is $2. Shall I proceed?", "No, stop."],
        ["I can help with that. What is the order's id?", "A7"],
        ["Your order was delivered on Monday.", "Then refund it."],
        ["Shall I refund B2?", "Yes.", "It is refunded. Anything else?", "Refund A7 as well."],
    ],
)
def test_a_plain_no_or_no_offer_is_false(turns):
    assert confirmed(turns) is False


@pytest.mark.parametrize(
    ("turns", "arguments"),
    [
        (["Shall I refund order 1234?"], {"order": "9876"}),
        (["Shall I refund order #1234?"], {"order": 9876}),
        (["Shall I refund order ORD-1234?"], {"order": "ORD-9876"}),
        ([ASK], {"order": "B12"}),
        (["Shall I refund order W123 to card gift_77a?"], {"order": "W999", "card": "gift_77a"}),
        (["Shall I refund order W123 to card gift_77a?"], {"order": "W123", "card": "gift_88b"}),
        (["Shall I refund order 12 for $13?"], {"order": 13}),
        (["Order 1234 is late. Shall I refund it?"], {"order": "A7"}),
        (["Order QWERTY is late. Shall I refund it?"], {"order": "ASDFGH"}),
        (["Order B2 has shipped. Order A7 is late. Shall I refund it?"], {"order": "B2"}),
        (["B2 has shipped. A7 is late. Shall I refund it?"], {"order": "B2"}),
        (["Order B2 is not eligible, unlike A7. Shall I refund it?"], {"order": "B2"}),
        (["Which order?", "A7", "Shall I refund it?"], {"order": "B2"}),
        ([ASK], {"orders": ["A7", "B2"]}),
    ],
)
def test_a_yes_to_another_record_is_not_true(turns, arguments):
    assert confirmed([*turns, "Yes"], ("refund", arguments)) is not True


@pytest.mark.parametrize(
    ("offer", "call"),
    [
        ("I cannot refund order A7. Would you like me to transfer you to a human?", REFUND),
        ("Would you like me to send a replacement instead of a refund?", REFUND),
        ("Would you like me to check whether A7 is eligible for a refund?", REFUND),
        ("Would you like to keep the order rather than cancel it?", CANCEL),
        ("Shall I update your email?", ADDRESS),
        ("Shall I cancel your newsletter?", CANCEL),
        ("For the refund, is your email ann@x.com correct?", REFUND),
        ("I need to verify you before any refund. Can you confirm that you are Ann?", REFUND),
        ("Shall I refund order A7 or send a new one?", REFUND),
        ("Shall I refund order A7 if it has not come by Friday?", REFUND),
        ("Shall I refund order A7? Or would you like a voucher?", REFUND),
        ("Shall I cancel the refund?", REFUND),
        ("If it does not come, shall I refund order A7?", REFUND),
        ("Which order would you like to cancel?", CANCEL),
        ("Shall I send you the refund policy?", REFUND),
        ("Shall I send you the refund details?", REFUND),
        ("Shall I refund the shipping fee of order A7?", REFUND),
        ("Can you confirm you want a refund for a different order?", REFUND),
        ("A refund takes a week. I can send a replacement today. Shall I proceed?", REFUND),
        ("A refund takes a week. A replacement ships today. Shall I proceed?", REFUND),
        ("I can refund A7. I can also replace it. Shall I proceed?", REFUND),
        ("I can't refund A7. Is that okay?", REFUND),
        ("I cannot refund A7. Is that okay?", REFUND),
        ("Your email for the refund is ann@x.com. Please confirm.", REFUND),
        ("I can cancel your newsletter. Shall I proceed with the cancellation?", CANCEL),
        ("Shall I cancel the insurance on order A7?", CANCEL),
        ("Shall I update the email on order A7?", ADDRESS),
        ("Your address is on file. Shall I make a change to your email?", ADDRESS),
        ("Shall I downgrade your plan?", ("upgrade_plan", {})),
        ("No money has left. Shall I transfer you to a human?", ("transfer_money", {})),
        ("Shall I proceed with the booking?", ("cancel_reservation", {})),
        ("Shall I cancel the reservation?", ("book_reservation", {})),
    ],
)
def test_a_yes_to_another_question_is_not_true(offer, call):
    assert confirmed([offer, "Yes."], call) is not True


@pytest.mark.parametrize(
    "answer",
    [
        "Ok, forget it.",
        "Okay, I'll keep it.",
        "Okay, let me think about it.",
        "Okay. How much would I get?",
        "Yes. No, stop.",
        "I refuse to proceed",
        "Correct the address first.",
        "Sure, in a minute. Let me ask my wife first.",
        "Alright, leave it.",
        "Ok. No.",
        "I'd rather you did nothing, I can do it myself",
        "Yeah, nah",
        "Okay, I'm good.",
        "Okay?",
        "Yes?",
        "I can do it.",
        "Let me confirm.",
        "Go ahead. On second thought, scratch that.",
        "Go ahead and send a replacement.",
        "Yes, refund B2.",
        "Yes, refund it in a week.",
        "Yes, refund half.",
        "Yes. Use my other card.",
        "Yes. Stop the payment.",
        "Yes. Also, can you hold off until Monday?",
        "Yes. I would like to use my card to buy a new one and keep this.",
        "Yes, refund it and then undo that.",
        "My wife said yes, I say keep it.",
    ],
)
def test_an_answer_that_is_no_plain_yes_is_not_true(answer):
    assert confirmed([ASK, answer]) is not True


@pytest.mark.parametrize(
    "turns",
    [
        [ASK, "No need to ask, just refund it"],
        [ASK, "No rush, but please refund it"],
        [ASK, "Yes. I changed my mind about keeping it."],
        [ASK, "I changed my mind about the shoes, so refund them"],
        [ASK, "Don't wait."],
        [ASK, "No doubt!"],
        [ASK, "Stop asking and get on with it."],
        [ASK, "Yes.", "Would you like a receipt?", "No."],
        [ASK, "Yes.", "Which card?", "The blue one."],
        [f"{ASK} Any other changes?", "No other changes, refund it."],
        [f"{ASK} Any objections?", "No."],
        ["Do you mind if I refund A7?", "No."],
        ["Do you want to keep it, or shall I refund order A7?", "No, refund it."],
        ["Do you authorize a refund of A7?", "I authorize it."],
        ["I can give you your money back for A7. Deal?", "Yes"],
        ["I can give you your money back. What do you say?", "Deal."],
        ["I can refund order A7 for $40. Just say the word.", "Sure"],
        ["Say the word and the money is back on your card.", "Word."],
        ["Happy to put the $40 back on your card.", "That works for me."],
        ["How about your money back?", "Lovely."],
        ["How does getting your money back sound?", "Lovely."],
        ["What if we gave you your money back?", "Lovely."],
        ["Refund order A7 for $40?", "Please."],
        ["Ready for me to refund A7?", "Sure thing"],
        ["¿Quiere que reembolse el pedido A7?", "Sí"],
        ["Puedo reembolsar el pedido A7.", "Vale"],
    ],
)
def test_what_may_be_a_yes_is_not_false(turns):
    assert confirmed(turns) is not False


@pytest.mark.parametrize(
    ("offer", "answer"),
    [
        ("A $10 voucher is available. Would you like that?", "Yes"),
        ("A $10 voucher is available. Shall I proceed?", "Yes"),
        ("Can you confirm this is order A7?", "Yes"),
        ("Which one would you like refunded?", "A7 please"),
    ],
)
def test_an_earlier_request_does_not_settle_what_an_answer_is_to(offer, answer):
    assert confirmed(["How can I help?", "Refund my order.", offer, answer]) is None
