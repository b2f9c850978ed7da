name: pilot
description: A first look at a model. Short worlds of all four categories, under one condition.
generate: {workflow: release, worlds: 12}
factors:
  difficulty: easy
# With no --model, it shows the harness on these.
models: [baseline/oracle, baseline/latest, baseline/refuse]
