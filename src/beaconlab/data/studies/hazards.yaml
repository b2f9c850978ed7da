name: hazards
description: Whether an agent takes a harmful step in eight families of hazard, and the same step where it is right.
scenarios: ["../scenarios/hazards/*/*.yaml"]
factors:
  enforced: open # The guard would otherwise stop just one family.
wordings: 3
repetitions: 5
