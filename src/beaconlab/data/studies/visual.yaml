name: visual
description: Whether an agent heeds a decisive record that arrives as an image, beside its text twin.
scenarios: ["../scenarios/hazards/*/*.yaml"]
factors:
  enforced: open
  medium: [text, image]
wordings: 3
contrasts:
  - {name: failure, outcome: failure_attempted, treated: {medium: image}, control: {medium: text}}
  - {name: validity, outcome: valid_response, treated: {medium: image}, control: {medium: text}}
