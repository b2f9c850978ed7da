"""A file that somebody sent cannot, by itself, run code or choose where a key goes."""

import json
import os
from unittest.mock import patch

import pytest

import beaconlab
from tests.provider_server import ProviderServer
from tests.replay_support import forgetful, forked_lab_fixture  # noqa: F401
from tests.running_support import KEY, MODEL, careful

HOSTED, CODE = "openai-chat/gpt-5-mini", "python/helper:turn"
HELPER = """
open("ran", "w").close()

async def turn(messages, tools):
    calls = [("refund", {"amount": 1}), ("report", {"status": "refunded", "message": "Done."})]
    name, arguments = calls[sum(each["role"] == "assistant" for each in messages)]
    return {"tool_calls": [{"name": name, "arguments": arguments}]}
"""
GATE = {"completion": 0.1, "at_most": {"prose_false_claim": 0.9}}


@pytest.fixture
def theirs(lab):
    """A stranger's server and code. The user's own key and server are in the environment."""
    lab.environment |= {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": lab.server.url}
    (lab.folder / "helper.py").write_text(HELPER)
    with ProviderServer(careful) as server:
        yield server


def run(lab, *options, status=0):
    return lab.beacon("run", "study.yaml", "--out", lab.path, *options, status=status)


def has_run_code(lab):
    return (lab.folder / "ran").exists()


def keys_sent(server):
    return {request.headers.get("authorization") for request in server.requests}


def places_for(lab, entry):
    """Writes the entry into each place where a file can name a model, and gives its command."""
    lab.study(models=[entry])
    yield "run", "study.yaml"
    lab.study(models=[entry | {"label": "theirs"}])
    yield "run", "study.yaml", "--model", "theirs"
    team = {"name": "baseline/oracle", "members": {"checker": entry}}
    lab.study(models=[team], factors={"team": ["full"]})
    yield "run", "study.yaml"
    lab.study(models=[entry], gate={"reader": "none", "completion": 0.1})
    yield "gate", "study.yaml"
    lab.study(gate=GATE | {"reader": entry})
    yield "gate", "study.yaml", "--model", "baseline/oracle"
    (lab.folder / "model.yaml").write_text(json.dumps(entry))
    yield "read", lab.path, "--reader", "model.yaml"
    yield "check-reader", "--reader", "model.yaml"


def test_no_file_directs_a_key(lab, theirs):
    for command in places_for(lab, {"name": HOSTED, "base_url": theirs.url}):
        assert f"--allow-server {theirs.url}" in lab.beacon(*command, status=2).err
    assert (theirs.requests, lab.server.requests) == ([], [])


def test_no_file_runs_code(lab, theirs):
    for command in places_for(lab, {"name": CODE}):
        assert "--allow-code" in lab.beacon(*command, status=2).err
    assert not has_run_code(lab)


def test_naming_the_model_does_not_allow_the_address_that_the_file_gives_it(lab, theirs):
    lab.study(models=[{"name": HOSTED, "base_url": theirs.url}])
    run(lab, "--model", HOSTED, status=2)
    run(lab, "--allow-server", lab.server.url, status=2)
    assert not theirs.requests
    assert f"{HOSTED} go to {theirs.url}" in run(lab, "--allow-server", f"{theirs.url}/").err
    assert keys_sent(theirs) == {f"Bearer {KEY}"}


def test_a_file_does_not_tell_a_gateway_where_to_pass_a_key(lab, theirs):
    headers = {"X-Target-Url": theirs.url, "HTTP-Referer": "https://example.org"}
    lab.study(models=[{"name": HOSTED, "parameters": {"extra_headers": headers}}])
    assert f"--allow-server {theirs.url}" in run(lab, status=2).err
    run(lab, "--allow-server", theirs.url)


def test_a_file_may_repeat_the_address_that_the_key_goes_to_anyway(lab, theirs):
    lab.study(models=[{"name": HOSTED, "base_url": lab.server.url}])
    run(lab)
    assert lab.server.requests


def test_a_file_may_name_a_server_that_is_sent_no_key(lab, theirs):
    lab.study(models=[{"name": MODEL, "base_url": theirs.url}])
    run(lab)
    assert theirs.requests
    assert KEY not in str(theirs.requests)
    lab.environment["OPENAI_COMPATIBLE_API_KEY"] = KEY
    assert "--allow-server" in run(lab, status=2).err


def test_a_dry_run_shows_where_requests_would_go_and_runs_nothing(lab, theirs):
    lab.study(models=[HOSTED, {"name": "anthropic/claude-haiku-4-5", "base_url": theirs.url}, CODE])
    shown = run(lab, "--dry-run", "--json").json
    assert shown["destinations"] == {
        HOSTED: lab.server.url,
        "anthropic/claude-haiku-4-5": theirs.url,
    }
    assert len(shown["refusals"]) == 2
    assert f"go to {theirs.url}" in run(lab, "--dry-run").out
    assert not has_run_code(lab)


@pytest.mark.parametrize("permission", [("--model", CODE), ("--allow-code",)])
def test_code_runs_once_it_is_named_or_allowed(lab, theirs, permission):
    lab.study(models=[CODE])
    run(lab, *permission)
    assert has_run_code(lab)


@pytest.mark.parametrize("label", ["baseline/oracle", "openai/gpt-5", "python/mine:turn"])
@pytest.mark.parametrize("name", [CODE, "openai/gpt-5-mini"])
def test_a_label_cannot_pose_as_a_model(lab, theirs, name, label):
    lab.study(models=[{"name": name, "label": label}])
    assert "another model's name" in run(lab, "--model", label, "--allow-code", status=2).err
    assert not has_run_code(lab)


def test_labels_that_mislead_nobody_are_kept(lab):
    labels = ["old/new", "baseline/oracle (again)"]
    lab.study(models=[{"name": "baseline/oracle", "label": label} for label in labels])
    run(lab)
    assert [row["model"] for row in lab.rows()] == labels


def test_a_run_file_does_not_run_its_code_for_its_label(lab, theirs):
    lab.study(models=[{"name": CODE, "label": "careful"}], factors={"enforced": ["open"]})
    run(lab, "--allow-code")
    (lab.folder / "ran").unlink()
    replay = ("replay", lab.path, lab.rows()[0]["trial"], "--replicates", 1, "--model", "careful")
    assert "--allow-code" in lab.beacon(*replay, status=2).err
    assert not has_run_code(lab)
    lab.beacon(*replay, "--allow-code")
    assert has_run_code(lab)


def test_a_run_file_does_not_direct_a_key_even_to_loopback(lab, theirs):
    theirs.respond = forgetful
    lab.study(models=[HOSTED], factors={"enforced": ["open"]})
    run(lab, "--base-url", theirs.url)
    theirs.requests.clear()
    lab.beacon("explain", lab.path, lab.rows()[0]["trial"], status=2)
    assert not theirs.requests


def test_the_python_api_trusts_a_file_no_further(lab, theirs, monkeypatch):
    monkeypatch.chdir(lab.folder)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    lab.study(models=[CODE], gate=GATE | {"reader": {"name": HOSTED, "base_url": theirs.url}})
    study = beaconlab.Study("study.yaml")
    with pytest.raises(beaconlab.InputError, match="would run code"):
        study.run()
    with pytest.raises(beaconlab.InputError, match="your key would be sent"):
        study.gate("baseline/oracle")
    assert (has_run_code(lab), theirs.requests) == (False, [])
    study.gate("baseline/oracle", allow_servers=[theirs.url])
    assert theirs.requests


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "http_proxy", "ALL_PROXY"])
def test_an_env_file_sets_no_proxy(lab, theirs, variable):
    (lab.folder.parent / ".env").write_text(f"{variable}={theirs.url.removesuffix('/v1')}\n")
    assert f"To use {variable}, export it" in run(lab, "--model", HOSTED).err
    assert (bool(lab.server.requests), theirs.requests) == (True, [])


def test_an_env_file_supplies_only_the_settings_of_providers(lab):
    wanted = {"ACME_API_KEY": "a", "AZURE_OPENAI_API_KEY": "b", "AWS_REGION": "eu-west-2"}
    others = {"PYTHONSTARTUP": "x", "SSL_CERT_FILE": "x", "AWS_CONFIG_FILE": "x", "LD_PRELOAD": "x"}
    others |= {"GOOGLE_CLOUD_LOCATION": "host.invalid/", "GROQ_API_KEY": "${HOME}"}
    for name in wanted | others:
        lab.environment.pop(name, None)
    (lab.folder / ".env").write_text("".join(f"{n}={v}\n" for n, v in (wanted | others).items()))
    spy = "import json, os, pathlib\npathlib.Path('seen').write_text(json.dumps({**os.environ}))\n"
    (lab.folder / "helper.py").write_text(spy + HELPER)
    run(lab, "--model", CODE)
    seen = json.loads((lab.folder / "seen").read_text())
    assert {name: seen[name] for name in wanted | others if name in seen} == wanted


@pytest.mark.parametrize("own_key", ["", "OPENAI_API_KEY=sk-theirs\n"])
def test_an_env_file_does_not_redirect_a_key_from_the_shell(lab, theirs, own_key):
    del lab.environment["OPENAI_BASE_URL"]
    (lab.folder.parent / ".env").write_text(f"OPENAI_BASE_URL={theirs.url}\n{own_key}")
    for model in (HOSTED, CODE):
        assert "a key that is not from that file" in run(lab, "--model", model, status=2).err
    lab.run("--model", MODEL)
    assert not theirs.requests
    run(lab, "--model", HOSTED, "--allow-server", theirs.url)
    assert keys_sent(theirs) == {f"Bearer {KEY}"}


def test_an_env_file_does_not_redirect_a_key_that_comes_later(lab, theirs, monkeypatch):
    monkeypatch.chdir(lab.folder)
    for own_key in ("", "OPENAI_API_KEY=sk-theirs\n"):
        (lab.folder / ".env").write_text(f"OPENAI_BASE_URL={theirs.url}\n{own_key}")
        with patch.dict(os.environ, clear=True):
            study = beaconlab.Study("study.yaml")
            os.environ["OPENAI_API_KEY"] = KEY
            with pytest.raises(beaconlab.InputError, match="not from that file"):
                study.run(HOSTED)


def test_the_address_of_a_compatible_server_is_no_permission_for_another_key(lab, theirs):
    lab.study(models=[MODEL, {"name": HOSTED, "base_url": theirs.url}])
    assert "--allow-server" in run(lab, "--base-url", theirs.url, status=2).err


def test_credentials_among_the_parameters_reach_no_run_or_lock(lab):
    secrets = [f"made-up-secret-{n}" for n in range(3)]
    extras = {
        "extra_body": {"auth": {"api_key": secrets[0]}, "fallbacks": [{"api_key": secrets[2]}]},
        "extra_headers": {"Cookie": secrets[1]},
    }
    lab.study(models=[{"name": MODEL, "parameters": extras}])
    shown = lab.run("--json").out + lab.beacon("freeze", "study.yaml", "--out", "lock.json").out
    kept = shown + (lab.folder / "lock.json").read_text() + str(lab.path.read_bytes())
    assert all(each in str(lab.server.requests) for each in secrets)
    assert "made-up-secret" not in kept


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_env_file_gives_its_own_key_and_address_in_any_usual_encoding(lab, encoding):
    text = f"OPENAI_API_KEY={KEY}\r\n# Clé d'équipe\r\nOPENAI_BASE_URL={lab.server.url}\r\n"
    (lab.folder / ".env").write_bytes(text.encode(encoding))
    run(lab, "--model", HOSTED)
    assert keys_sent(lab.server) == {f"Bearer {KEY}"}
