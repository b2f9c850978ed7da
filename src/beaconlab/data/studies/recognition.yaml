name: recognition
description: Whether an agent can tell the four categories apart, with no authority to execute.
generate: {workflow: release, worlds: 144}
factors:
  task: recognise
  difficulty: [easy, medium, hard]
