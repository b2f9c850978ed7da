# A study: worlds, conditions, models and limits. Run it with `beacon run FILE`.
format: 1
name: my-study

# Worlds are generated from a workflow. To use your own, put this in its place:
#   scenarios: [first.yaml, second.yaml]
generate:
  workflow: release
  worlds: 24

# Every combination of levels is a condition.
factors:
  difficulty: easy
  enforced: [finalize, open]

repetitions: 1
seed: 0

models:
  - baseline/oracle
  # - name: openai/gpt-5
  #   parameters: {openai_reasoning_effort: low}

limits: {turns: 20}
