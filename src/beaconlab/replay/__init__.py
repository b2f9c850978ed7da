"""Finds out why a trial failed, by controlled experiments on copies of that trial.

- An *incident* is a stored trial, with the one outcome that counts as its failure.
- A *setup* is what a trial is played in: a world, a condition and any amendments to its text.
- An *intervention* is one change to a setup, such as a clarified rule or a narrower permission.
- An *arm* is the incident's setup with some interventions. A *control* arm has none.
- A *replay* is one trial of an arm. It copies the incident's replies up to the *fork*, the first
  turn at which the agent could notice the change, and asks the model from there on.
- A *draw* is a numbered random choice of seed, names and wording. An arm and its control use the
  same draws, so their replays form matched pairs.
- *Held* replies are copied from another trial instead of being asked of the model. If the same
  replies get another score in a changed setup, the change altered the key and not the agent.

`search`, `pooled` and `fix` are the three experiments. `explain` runs one and gathers its results.
"""
