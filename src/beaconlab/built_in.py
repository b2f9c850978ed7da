"""The kinds of world that come with Beacon. Each module's `KIND` is loaded when it is first used."""

BUILT_IN_KINDS = {
    "dialogue": "beaconlab.finite.dialogue.kind",
    "verbatim": "beaconlab.finite.verbatim.kind",
}
