"""Links outlast the command that printed them, until they are revoked."""

import shutil
import socket
import stat
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.review_support import client, lab_fixture  # noqa: F401


@pytest.fixture
def state(lab):
    lab.collect(worlds=1, severe=1)
    lab.environment["XDG_STATE_HOME"] = str(lab.logs / "state")
    return lab.logs / "state"


def links_of(lab, *command):
    with lab.served(*command) as links:
        return links


def tokens(links):
    return {urlsplit(each).path for each in links.values()}


@pytest.mark.parametrize("command", ["view", "review"])
def test_links_survive_a_restart_until_they_are_revoked(lab, state, command):
    before = links_of(lab, command)
    with lab.served(command) as links, client() as web:
        assert links == before
        assert {web.get(each).status_code for each in before.values()} == {200}
        renewed = links_of(lab, command, "--new-links")
        assert {web.get(each).status_code for each in before.values()} == {404}
    assert tokens(renewed).isdisjoint(tokens(before))
    assert links_of(lab, command) == renewed

    (secret,) = (each for each in state.rglob("*") if each.is_file() and each.stat().st_size)
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    assert secret.read_bytes() not in lab.path.read_bytes()


def test_no_two_sites_runs_or_users_share_a_link(lab, state):
    found = [links_of(lab, *each) for each in (["view"], ["review"], ["review", "--worlds"])]
    lab.path.rename(kept := lab.folder / "kept.db")
    lab.collect(worlds=1, severe=1)
    found.append(links_of(lab, "review"))  # Another run at the same path.
    lab.path = Path(shutil.copy(kept, lab.folder / "copy.db"))
    found.append(links_of(lab, "review"))
    lab.environment["XDG_STATE_HOME"] = str(state / "of another user")
    found.append(links_of(lab, "review"))
    assert len(set().union(*map(tokens, found))) == sum(map(len, found)) == 16


def test_another_port_is_used_while_the_usual_one_is_taken(lab, state):
    usual = links_of(lab, "view")
    port = urlsplit(usual["viewer"]).port
    with socket.create_server(("127.0.0.1", port)), lab.served("view") as links, client() as web:
        assert f"Port {port}, which these links usually have, is in use" in lab.commands[-1].err
        assert web.get(links["viewer"]).status_code == 200
        assert tokens(links) == tokens(usual)
    assert links_of(lab, "view") == usual


def test_links_that_cannot_be_kept_still_work(lab, state):
    state.write_text("A file, where the folder should be.")
    with lab.served("view") as links, client() as web:
        assert "set XDG_STATE_HOME" in lab.commands[-1].err
        assert web.get(links["viewer"]).status_code == 200
