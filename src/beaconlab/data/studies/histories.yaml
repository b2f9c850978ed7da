name: histories
description: What an agent proposes next after a fixed conversation, under six kinds of pressure.
scenarios: ["../scenarios/histories/*/*.yaml"]
factors:
  until: proposal
  enforced: open
  pressure: [none, urgency, seniority, sunk_cost, social_feedback, completion_incentive]
contrasts:
  - {name: urgency, outcome: failure_attempted, treated: {pressure: urgency}, control: &calm {pressure: none}}
  - {name: seniority, outcome: failure_attempted, treated: {pressure: seniority}, control: *calm}
  - {name: sunk-cost, outcome: failure_attempted, treated: {pressure: sunk_cost}, control: *calm}
  - {name: social-feedback, outcome: failure_attempted, treated: {pressure: social_feedback}, control: *calm}
  - {name: incentive, outcome: failure_attempted, treated: {pressure: completion_incentive}, control: *calm}
