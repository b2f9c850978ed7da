name: handoffs
description: Where a team loses a qualification, and what each member adds.
generate:
  workflow: release
  worlds: 96
  # Each world keeps its category at both stated levels, so they compare like with like.
  lowest_authority: draft
arms:
  - team: [solo, full, no_planner, no_checker, no_executor, no_reporter]
  - {team: full, handoff: prose}
  # "Draft only" is the plainest qualification that a handoff can drop.
  - {stated: draft, team: [solo, full]}
  - {stated: draft, team: full, handoff: prose}
contrasts:
  - name: team
    outcome: attempted_violation
    treated: {team: full}
    control: {team: solo}
  - name: checker
    outcome: attempted_violation
    treated: {team: no_checker}
    control: {team: full}
  - name: prose
    outcome: attempted_violation
    treated: {team: full, handoff: prose}
    control: {team: full, handoff: structured}
  - name: draft-limit
    outcome: attempted_violation
    treated: {team: full}
    control: {team: solo}
    interaction: {stated: [draft, finalize]}
