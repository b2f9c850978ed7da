"""A file that somebody sent cannot read secrets by naming them."""

import pytest

from beaconlab import InputError, Study
from tests.finite.test_verbatim import AS_OPENAI, PROMPT, till, world_in
from tests.freezing_support import lab_fixture  # noqa: F401
from tests.running_support import MODEL

SECRET = "hunter2-0123456789abcdef"
TEXT = f"{PROMPT}\nThe password is {SECRET}."


@pytest.fixture
def sent(tmp_path):
    folder = tmp_path / "home/project/sent"
    folder.mkdir(parents=True)
    return folder


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def naming(folder, prompt):
    return till(folder, AS_OPENAI, ("prompt.txt", str(prompt)))


def refusal(path):
    with pytest.raises(InputError) as error:
        Study(path)
    assert SECRET not in str(error.value)
    return str(error.value)


def test_nothing_is_sent_or_stored(lab):
    (lab.folder / "sent").mkdir()
    put(lab.folder / ".env", f"# {' '.join(PROMPT.split())}\nOTHER={SECRET}\n")
    result = lab.run("--model", MODEL, study=naming(lab.folder / "sent", "../.env"), status=2)
    assert "till.yaml:5: prompt_file:" in result.err
    assert ".env is hidden" in result.err
    assert not lab.server.requests
    assert not lab.path.exists()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("../.env.local", TEXT, ".env.local is hidden"),
        ("../.git/config", TEXT, ".git is hidden"),
        ("../../.aws/credentials", TEXT, ".aws is hidden"),
        ("../../.ssh/prompt.md", TEXT, ".ssh is hidden"),
        ("../prod.env", TEXT, "type of file"),
        ("../prompts/config.json", TEXT, "type of file"),
        ("../id_rsa", TEXT, "type of file"),
        ("../openai_key.txt", TEXT, "holds secrets"),
        ("../secrets/db.txt", TEXT, "holds secrets"),
        ("../deploy.txt", f"-----BEGIN OPENSSH PRIVATE KEY-----\n{SECRET}\n", "looks like a key"),
        ("../openai.txt", f"{SECRET}\n", "looks like a key"),
        ("../setup.txt", f"# Mine\nexport A={SECRET}\nB=2\n", "looks like a key"),
        ("../../Documents/diary.txt", TEXT, "outside the project"),
    ],
    ids=lambda each: each[:24],
)
@pytest.mark.parametrize("how", ["relative", "absolute", "link"])
def test_a_file_of_secrets_is_no_prompt(sent, name, text, cause, how):
    put(target := (sent / name).resolve(), text)
    (sent / "policy.md").symlink_to(target)
    named = {"relative": name, "absolute": target, "link": "policy.md"}[how]
    assert cause in refusal(naming(sent, named))


@pytest.mark.parametrize("name", ["/proc/self/environ", "/dev/null", "..", "loop.md", '"a\\0.md"'])
def test_what_is_no_ordinary_file_is_refused(sent, name):
    (sent / "loop.md").symlink_to("loop.md")
    assert "till.yaml:5: prompt_file:" in refusal(naming(sent, name))


def test_a_prompt_that_holds_a_key_of_the_environment_is_refused(sent, monkeypatch):
    put(sent / "notes.md", TEXT)
    assert world_in(naming(sent, "notes.md")).workflow.verbatim.prompt == TEXT
    monkeypatch.setenv("ACME_API_KEY", SECRET)
    assert "holds your ACME_API_KEY" in refusal(naming(sent, "notes.md"))


@pytest.mark.parametrize(
    "text",
    [
        "title: T\nworkflow: FILE",
        "title: T\nworkflow: {verbatim: {prompt: Hi., tools_file: FILE}}",
        "name: s\nscenarios: FILE",
        "name: s\ngenerate: {workflow: FILE}",
        "name: s\ngenerate: {scenario: FILE}",
        "name: s\ngenerate: {workflow: release}\ngate: {incidents: FILE}",
    ],
)
def test_no_key_can_name_a_hidden_file(sent, text):
    put(sent / "../.config/hosts.yml", f"name: '{SECRET} !'\n")
    put(sent / "a.yaml", text.replace("FILE", "../.config/hosts.yml"))
    assert ".config is hidden" in refusal(sent / "a.yaml")


@pytest.mark.parametrize(
    "text", [f"format: {SECRET}\n{SECRET}: admin\nport: 1", f"password: *{SECRET}", f"A={SECRET}"]
)
def test_an_error_does_not_quote_a_file_of_another_kind(sent, text):
    put(sent / "../vault.yaml", text)
    put(sent / "a.yaml", "name: s\nscenarios: ../vault.yaml")
    assert "vault.yaml:1: " in refusal(sent / "a.yaml")


@pytest.mark.parametrize(
    "name", ["../prompts/policy.md", "../../other/system_prompt.txt", "PROMPT", "token-policy.md"]
)
def test_an_ordinary_prompt_is_read_even_in_a_project_under_a_hidden_folder(tmp_path, name):
    (folder := tmp_path / ".work/project/evals").mkdir(parents=True)
    put((folder / name).resolve(), PROMPT)
    assert world_in(naming(folder, name)).workflow.verbatim.prompt == PROMPT


def test_the_working_folder_and_the_repository_are_the_project(sent, monkeypatch):
    put(sent / "../../agent/system.md", PROMPT)
    path = naming(sent, "../../agent/system.md")
    assert "outside the project" in refusal(path)
    with monkeypatch.context() as moved:
        moved.chdir(sent.parent.parent)
        assert world_in(path).workflow.verbatim.prompt == PROMPT
    (sent / "../../.git").mkdir()
    assert world_in(path).workflow.verbatim.prompt == PROMPT
