"""Turns a run's rows into numbers. Drawing them is the job of `beaconlab.report`."""
