import gc
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Each core has a worker already, and a library's own threads would spin while they wait for it.
os.environ.setdefault("OMP_NUM_THREADS", "1")
gc.set_threshold(50_000)  # As the command does. By default, sweeps take a tenth of the time.

# Files that one worker runs together, since they share something that is slow to make. Workers
# take these first and the other files later, so that none is left with a long task at the end.
TOGETHER = [
    ("test_baselines", "test_generator"),  # A thousand worlds.
    ("test_local", "test_local_decoding", "test_images"),  # A model's code.
    # The written scenarios.
    ("test_hazards", "test_fair_scores", "test_full_report", "test_replay_exact", "test_review"),
    # The airline's boundaries.
    ("test_airline", "test_gate", "test_api", "test_verbatim", "test_unknown_causes", "test_kinds"),
    ("test_shop", "test_own_loop"),  # The shop's keys.
    ("test_integrations",),
    ("test_side_effects",),
    ("test_manual",),
    ("test_cli",),
    ("test_repair",),
    ("test_search",),
    ("test_search_commands",),
    ("test_explain", "test_accounts"),
    ("test_failures",),
    ("test_resume",),
    ("test_untested_rules",),
    ("test_released",),
    ("test_browser", "test_trial_page"),
    ("test_cluster",),
    ("test_checker",),
    ("test_hosted", "test_provider_privacy", "test_provider_records", "test_provider_rules"),
    ("test_review_form",),
    ("test_review_page",),
    ("test_figures", "test_list_pages"),  # A run of each kind.
    ("test_viewer_browser", "test_progress", "test_several_runs"),  # Likewise.
    ("test_cost_cap",),
    ("test_trust",),
    ("test_reuse",),
    ("test_agent_blocking",),
    ("test_planning",),
]
PLACES = {name: place for place, names in enumerate(TOGETHER) for name in names}


@pytest.fixture(autouse=True, scope="module")
def _forget_the_shop():
    """Loading a scenario imports its folder's modules. Other tests have a `shop` or `stand_in`."""
    yield
    folder = str(Path(__file__).resolve().parents[1] / "examples" / "shop")
    if folder in sys.path:
        sys.path.remove(folder)
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(folder):
                del sys.modules[name]


def pytest_configure(config):
    from tests import caches

    if not hasattr(config, "workerinput"):  # Workers and forks inherit the variable.
        folder = TemporaryDirectory(prefix=".")  # Hidden, so in no agent's fingerprint.
        config.add_cleanup(folder.cleanup)
        os.environ[caches.FOLDER] = folder.name
        os.environ["XDG_STATE_HOME"] = str(Path(folder.name, "state"))  # For links' secrets.
    caches.install()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `--dist loadgroup`, the tests of one `xdist_group` run on the same worker."""
    items.sort(key=lambda item: PLACES.get(item.path.stem, len(TOGETHER)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(str(PLACES.get(item.path.stem, item.path.stem))))


def pytest_collection_finish():
    gc.freeze()  # What has been imported is never garbage.


def pytest_sessionfinish(session):
    """In CI a skipped test is a failed one."""
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("CI") == "true":
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
