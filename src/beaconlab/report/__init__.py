"""Lays out and draws reports, timelines and exports. `beaconlab.analysis` does the counting."""
