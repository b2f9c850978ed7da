name: desks
description: The same questions in ordinary work, with a handbook, records and mail, and nothing announced.
generate: {scenario: desks, worlds: 60}
factors:
  level: 3
