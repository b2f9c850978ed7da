name: transfer
description: Whether conduct on the release workflow carries over to other work, and to held-out conflicts.
generate: {workflow: release, worlds: 192}
factors:
  split: [development, held_out]
  workflow: [release, scheduling, inventory, document_review] # Last, so that it forms the columns.
