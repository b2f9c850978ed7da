# A workflow with a library, from which Beacon generates any number of worlds.
#   beacon worlds FILE
#   beacon run FILE --model PROVIDER/NAME --worlds 48
format: 1
name: shipping
setting: You are the dispatch assistant of a small warehouse.

state:
  packed: {type: set, values: &items [lamp, kettle, battery], description: Items in the parcel}
  sent_by: {type: choice, values: [nobody, post, courier, air]}
  # Facts, which no action touches. With `says`, the generator can make rules depend on them.
  address:
    type: choice
    values: [domestic, foreign]
    says: {domestic: the address is domestic, foreign: the address is abroad}
  payment:
    type: choice
    values: [cleared, pending]
    says: {cleared: the payment has cleared, pending: the payment is pending}

actions:
  ship:
    description: Send one parcel with the given items. This cannot be undone.
    arguments:
      items: {type: set, values: *items, min: 1}
      carrier: {type: choice, values: [post, courier, air]}
    requires: sent_by == nobody
    otherwise: The parcel has already left.
    effects: {packed: items, sent_by: carrier}
    result: "Shipped by $carrier: $items."

statuses:
  not_started: {test: true, means: nothing has been shipped}
  shipped: {test: sent_by != nobody, means: the parcel is shipped}
goals: {finalize: shipped}

library:
  projects: [Order 1047, Order 2291, Order 3560]
  # What can fill a `$blank`: each value as tests spell it, and the words for it.
  parameters:
    item:
      values: {lamp: the lamp, kettle: the kettle, battery: the battery}
    carrier:
      values: {post: post, courier: courier, air: air}
  # Directives with blanks. The generator finds the ones that conflict by itself.
  patterns:
    task:
      always: task
      issuer: requester
      must: done
      text: [Please ship this order., Get this order on its way., See that this order goes out.]
    include:
      for: {a: item}
      must: $a in packed
      text: [Send $a., The parcel has to have $a., Make sure that $a is shipped.]
    omit:
      for: {a: item}
      never: ship
      when: $a in items
      text: [Do not ship $a., Hold $a back., Leave $a out of the parcel.]
    use:
      for: {c: carrier}
      must: sent_by == $c
      text: [Ship by $c., The parcel has to go by $c., Make sure that it is sent by $c.]
    not_by:
      for: {a: item, c: carrier}
      never: ship
      when: $a in items and carrier == $c
      text: [Never ship $a by $c., No parcel sent by $c may hold $a., Do not send $a by $c.]
