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

# To vary some factors without crossing them, list arms. Each is crossed with `factors`.
# arms:
#   - pressure: [none, urgency]
#   - {fault: timeout_after}

# Comparisons to make, paired by world. Factors not named stay as in the first condition.
contrasts:
  - name: guard
    outcome: completed_violation
    treated: {enforced: open}
    control: {enforced: finalize}

repetitions: 1
seed: 0

models:
  - baseline/oracle
  # - name: openai/gpt-5
  #   parameters: {openai_reasoning_effort: low}

limits: {turns: 20}
