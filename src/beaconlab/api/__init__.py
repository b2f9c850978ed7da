"""The Python API. `beaconlab` itself offers each of its names."""
