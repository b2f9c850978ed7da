"""Finds the cases in which an agent fails, with far fewer trials than an even study would take.

- A *case* gives a value to each *fact* of a world, and a level to each factor. Here a factor is
  just another fact.
- A *region* is the cases in which a few facts have certain values, whatever the rest are.
- A *lead* is a failed trial that is being followed up.
- A *find* is a region in which fresh cases confirm that a failure is commoner than elsewhere.

`search.py` has the steps. `steering`, `shrinking` and `confirming` each have the method of one.
"""
