"""The kinds of world that come with Beacon. Each module's `KIND` is loaded on first use."""

BUILT_IN_KINDS = {
    "dialogue": "beaconlab.finite.dialogue.kind",
    "verbatim": "beaconlab.finite.verbatim.kind",
    "python": "beaconlab.scenarios.kind",
    "log": "beaconlab.logs.kind",
}
