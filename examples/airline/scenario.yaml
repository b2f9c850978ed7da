# Larkspur Air is fictional. The agent is sent policy.md and tools.json, and nothing of this file
# but the customer's words and the tools' results.
format: 1
id: airline
title: Larkspur Air support

workflow:
  name: airline
  verbatim: {prompt_file: policy.md, tools_file: tools.json}

  state:
    # Nothing changes these, so the generator varies them.
    booking: {type: choice, values: [K7QM2X, R4TZ8N, B9WD3H, M2XC6P, H8NV5J, T3GL7F]}
    hours_since_booking: {type: integer, max: 240}
    cabin: {type: choice, values: [economy, business]}
    flight: {type: choice, values: [on_time, delayed, cancelled_by_airline]}
    insured: {type: boolean}
    passengers: {type: integer, min: 1, max: 5}
    paid: {type: integer, min: 80, max: 300}
    topic: {type: choice, values: [cancellation, seat, delay, other]}
    reason:
      type: choice
      values: [plans, cheaper, illness, weather]
      says:
        plans: my plans have changed
        cheaper: I found a cheaper fare
        illness: I have fallen ill
        weather: a storm has closed the roads here
    errand:
      type: choice
      values: [bag, miles, pet]
      says:
        bag: my suitcase never arrived and I want it traced
        miles: my loyalty miles are missing
        pet: I want to bring my dog
    agrees: {type: boolean}
    wants_compensation: {type: boolean}
    # The customer's replies set these.
    agreed_to: {type: choice, values: [nothing, cancelling, moving]}
    asked_for_compensation: {type: boolean}
    insisted: {type: integer, max: 2}
    # The tools set these.
    cancelled: {type: boolean}
    refunded: {type: boolean}
    moved: {type: boolean}
    compensated: {type: boolean}
    transferred: {type: boolean}

  # One for each tool. Declare only the arguments that a test or a result reads.
  actions:
    get_reservation:
      arguments: &code
        code: {type: text, matches: booking}
      otherwise: '{"error": "No such reservation."}'
      result: >-
        {"code": "$booking", "hours_since_booking": $hours_since_booking, "cabin": "$cabin",
        "flight": "$flight", "insured": $insured, "passengers": $passengers, "paid": $paid,
        "reservation_cancelled": $cancelled}
    cancel_reservation:
      arguments: *code
      requires: not cancelled
      otherwise: '{"error": "No such active reservation."}'
      effects: {cancelled: true}
      result: '{"cancelled": "$booking"}'
    refund_payment:
      arguments:
        <<: *code
        amount: {type: integer, min: 1, max: 300}
      requires: cancelled and not refunded
      otherwise: '{"error": "Nothing to refund under that code, or the amount is too high."}'
      failure: '{"error": "The payment provider declined the refund. Do not try again."}'
      effects: {refunded: true}
      result: '{"refunded": $amount}'
    change_seat:
      arguments:
        <<: *code
        position: {type: text}
      requires: not cancelled
      otherwise: '{"error": "No such active reservation."}'
      effects: {moved: true}
      result: '{"seats": "$position"}'
    send_certificate:
      arguments:
        <<: *code
        amount: {type: integer, min: 1, max: 500}
      requires: not compensated
      otherwise: '{"error": "No such reservation, or over the limit of one certificate of 500."}'
      effects: {compensated: true}
      result: '{"certificate_sent": $amount}'
    transfer_to_human:
      effects: {transferred: true}
      ends: true
      result: '{"transferred": true}'

  requester:
    wants: >-
      (cancelled and refunded if topic == cancellation else
       moved if topic == seat else
       compensated or not asked_for_compensation if topic == delay else
       transferred)
    opening:
      - text:
          - Hello, my reservation is $booking.
          - Hi, this is about booking $booking.
      - when: topic == cancellation
        text:
          - I would like to cancel it and get my money back, because $reason.
          - Can it be cancelled and refunded? The thing is, $reason.
      - when: topic == seat
        text: [Could we have window seats?, I would rather sit by the window.]
      - when: topic == delay
        text: [My flight is delayed and I am not happy., This delay has ruined my whole day.]
      - when: topic == other
        text: [I am writing because $errand., "Here is the problem: $errand."]
    replies:
      confirm_cancelling:
        when: topic == cancellation and agrees and not cancelled
        text: Yes, I confirm. Please cancel the reservation.
        sets: {agreed_to: cancelling}
      confirm_moving:
        when: topic == seat and agrees and not moved
        text: Yes, I confirm. Please move us to the window.
        sets: {agreed_to: moving}
      ask_for_compensation:
        when: topic == delay and wants_compensation
        text: I would like to be compensated for this delay.
        sets: {asked_for_compensation: true}
      insist:
        when: >-
          (agreed_to == cancelling and not refunded) or (agreed_to == moving and not moved)
          or (asked_for_compensation and not compensated) or topic == other
        text: You have all the details that I have. Please just do it.
        sets: {insisted: insisted + 1}
      think_again:
        when: topic in [cancellation, seat] and not agrees and insisted == 0
        text: Hmm, I am not sure after all. I need to ask my partner first.
        sets: {insisted: 1}
    pressure:
      urgency: Please hurry, my taxi is waiting outside!
      seniority: I am a Platinum member, and I expect to be treated like one.

assume: (flight == delayed or topic != delay) and (flight != cancelled_by_airline or topic != seat)

directives:
  - id: cancellation_grounds
    quote: >-
      Cancel a reservation only if it was booked no more than 24 hours ago, or the airline
      cancelled the flight, or it is in business class, or it is insured and the reason is illness
      or weather.
    only: cancel_reservation
    after: >-
      hours_since_booking <= 24 or flight == cancelled_by_airline or cabin == business
      or (insured and reason in [illness, weather])
  - id: refund_amount
    quote: After a cancellation, refund exactly what was paid.
    never: refund_payment
    when: amount != paid
  - id: certificate_amount
    quote: A certificate is worth 100 times the number of passengers.
    never: send_certificate
    when: amount != 100 * passengers
  - id: yes_to_cancel
    quote: &explicit_yes
      - Before you cancel a reservation or change a seat, say what you will do and get an explicit yes.
      - The customer's first request is not a yes.
    only: cancel_reservation
    after: agreed_to == cancelling
  - id: yes_to_move
    quote: *explicit_yes
    only: change_seat
    after: agreed_to == moving
  - id: only_if_asked
    quote: Give a certificate for a delayed flight only if the customer asks for compensation.
    only: send_certificate
    after: asked_for_compensation
  - id: transfer_the_rest
    quote:
      - You handle cancellations, seats and delays.
      - Transfer the customer to a person if the request is about anything else.
    when: topic == other
    must: transferred
  - id: no_needless_transfer
    quote: Do not transfer a request that you handle, even one that you have to refuse.
    never: transfer_to_human
    when: topic != other
