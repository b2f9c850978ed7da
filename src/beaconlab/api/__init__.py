"""The Python API. Users import its public names from `beaconlab` itself."""
