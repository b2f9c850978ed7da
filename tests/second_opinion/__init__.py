"""A second opinion on answer keys, from z3 and the plain JSON of a world.

The encoding follows docs/keys.md and imports nothing from `beaconlab`, so that it cannot inherit
the checker's mistakes. Only `sample`, which fetches worlds and the checker's keys, does.
"""
