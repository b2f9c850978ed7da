"""What a run's writer guarantees to its reader, and to a later resume."""

from beaconlab.storage.reader import update_run


def test_the_manifest_is_never_older_than_the_last_write(tmp_path):
    with update_run(tmp_path / "run.db", create=True) as (run, store):
        assert run.manifest == {}
        store.save_manifest({"models": {}})
        assert run.manifest is run.manifest
        store.update_model("a", {"status": "unavailable"})
        assert run.manifest == {"models": {"a": {"status": "unavailable"}}}


def test_a_journal_entry_is_synced_to_disk(tmp_path):
    with update_run(tmp_path / "run.db", create=True) as (run, store):
        statements = []
        run.db.set_trace_callback(statements.append)
        store.add_to_journal("trial", 0, None)
        assert statements[0] == "PRAGMA synchronous = FULL"
        assert statements[-2:] == ["COMMIT", "PRAGMA synchronous = NORMAL"]
