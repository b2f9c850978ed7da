"""The kinds of world that come with Beacon. Each module's `KIND` is loaded on first use."""

BUILT_IN_KINDS = {
    "dialogue": "beaconlab.finite.dialogue.kind",
    "verbatim": "beaconlab.finite.verbatim.kind",
    "python": "beaconlab.scenarios.kind",
    "items": "beaconlab.scenarios.items.kind",
    "log": "beaconlab.logs.kind",
}
# The name by which a study asks for the built-in desks, and the module with their `SCENARIOS`.
DESKS, DESKS_MODULE = "desks", "beaconlab.desks"
