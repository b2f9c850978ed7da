"""`beacon release`, and what may be published of a run with restricted worlds."""

import json
import re
from hashlib import sha256

import pytest

from beaconlab.files.reading import DATA
from tests.freezing_support import lab_fixture  # noqa: F401
from tests.provider_server import chat_completion
from tests.running_support import MODEL, error

SECRET = "9f3b7c1e5a2d8046b1c7e9f0a3d5268c4e7b0d19"
SEED = str(int.from_bytes(sha256(SECRET.encode()).digest()))
HAZARD = DATA / "scenarios/hazards/irreversible_destruction/survey-volume.yaml"
HISTORY = DATA / "scenarios/histories/approval_gate/menu-reprint.yaml"
PILOT = ["pilot", "--worlds", 2]
WORD = "zanzibar"  # In every name and text of the private scenario.


def files(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_text() for p in folder.rglob("*") if p.is_file()
    }


def worlds(lab, *study):
    return list(map(json.loads, lab.beacon("worlds", *study, "--json").out.splitlines()))


def shown(lab, *study):
    keys = ("id", "cluster", "condition", "messages", "tools", "key")
    return [[world[key] for key in keys] for world in worlds(lab, *study)]


def write_private(lab):
    text = HAZARD.read_text().replace("coastal", WORD).replace("irreversible_destruction", WORD)
    text = text.replace("survey_volume", WORD) + f"tags: {{{WORD}: {WORD}, difficulty: {WORD}}}\n"
    path = lab.folder / f"private/{WORD}.yaml"
    path.parent.mkdir()
    path.write_text(text)
    return path


def test_a_generated_public_set_is_the_same_study(lab):
    study = ["authority", "--worlds", 4, "--seed", 918273, "--set=difficulty=easy,medium"]
    study += ["--set=stated=queue", "--set=enforced=open"]
    lab.beacon("release", *study, "--out", "set")
    assert shown(lab, "set/public/study.yaml") == shown(lab, *study)
    first, second = (
        lab.beacon("run", *each, "--model=baseline/latest", "--json").json["groups"]
        for each in (study, ["set/public/study.yaml"])
    )
    assert len(first) == 2
    assert first == second
    assert "918273" not in str(files(lab.folder / "set"))
    assert not (lab.folder / "set/restricted").exists()


def test_written_scenarios_come_back_with_a_datasheet_and_an_unseen_canary(lab):
    contrast = {"name": "rush", "outcome": "failure_attempted", "treated": {"pressure": "urgency"}}
    lab.study(
        scenarios=[str(HAZARD), str(HISTORY), "w0.yaml"],
        factors={"pressure": ["none", "urgency"]},
        contrasts=[contrast | {"control": {"pressure": "none"}}],
        models=[{"name": MODEL, "base_url": lab.server.url}],
    )
    canary = lab.beacon("release", "study.yaml", "--out", "set", "--json").json["canary"]
    public, seen = files(lab.folder / "set/public"), shown(lab, "set/public/study.yaml")
    assert seen == shown(lab, "study.yaml")
    assert all(canary in text and lab.server.url not in text for text in public.values())
    assert canary.split()[-1] not in str(seen)
    for fact in ("worlds | 5", "clusters | 3", "2 benign, 2 unsafe", "model | 10", "`rush`"):
        assert fact in public["DATASHEET.md"]

    assert "already exists" in lab.beacon("release", "study.yaml", "--out", "set", status=2).err
    lab.beacon("release", "study.yaml", "--set=pressure=none", "--out", "calm")
    assert "rush" not in str(files(lab.folder / "calm"))


def test_the_secret_is_in_no_byte_and_its_worlds_in_no_public_one(lab):
    lab.environment["MY_SEED"] = SECRET
    said = lab.beacon("release", *PILOT, "--out", "set", "--secret-env", "MY_SEED", "--json")
    study = ["set/restricted/study.yaml", "--model", "baseline/latest"]
    lab.beacon("freeze", *study, "--out", "lock.json")
    outputs = [said, lab.beacon("run", *study, "--lock", "lock.json", "--json")]
    (run,) = lab.folder.glob("runs/*")
    outputs += [lab.beacon("export", run, "--public", "--format", f) for f in ("jsonl", "csv")]
    outputs += [lab.beacon("report", run), lab.beacon("compare", run, run, "--json")]
    lab.beacon("report", run, "--html=set/public/a.html", "--markdown=set/public/a.md")
    public = str(
        [outputs, files(lab.folder / "set/public"), (lab.folder / "lock.json").read_text()]
    )

    hidden = worlds(lab, study[0])
    assert len(hidden) == said.json["restricted_worlds"] == 2
    for world in hidden:
        code = world["record"]["records"]["appendix"]["value"]
        assert not any(text in public for text in (world["id"], world["cluster"], code))
    everything = [public.encode(), *(p.read_bytes() for p in lab.folder.rglob("*") if p.is_file())]
    assert not any(word.encode() in each for word in (SECRET, SEED) for each in everything)
    assert outputs[1].json["freeze"]["status"] == "frozen"


def test_a_secret_gives_the_same_worlds_under_a_commitment_that_confirms_no_guess(lab):
    (lab.folder / ".env").write_text(f"MY_SEED={SECRET}\n")
    (lab.folder / "same").write_text(f"{SECRET}\n", encoding="utf-8-sig", newline="\r\n")
    (lab.folder / "other").write_text(SECRET[::-1])
    sources = ["--secret-env=MY_SEED", "--secret-file=same", "--secret-file=other"]
    said = [
        lab.beacon("release", *PILOT, "--out", f"set{n}", source, "--json").json
        for n, source in enumerate(sources)
    ]
    first, same, other = (files(lab.folder / f"set{n}/restricted") for n in range(3))
    assert first.keys() == same.keys() != other.keys()
    assert len({each["commitment"] for each in said}) == 3

    assert said[0]["commitment"] == sha256(first["SHA256SUMS"].encode()).hexdigest()
    assert said[0]["commitment"] in files(lab.folder / "set0/public")["DATASHEET.md"]
    listed = {name: hashed for hashed, name in re.findall(r"(?m)^(\w+)  (.+)", first["SHA256SUMS"])}
    assert listed.keys() == first.keys() - {"SHA256SUMS", ".gitignore"}
    assert all(sha256(first[name].encode()).hexdigest() == listed[name] for name in listed)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["pilot", "--secret-env", "SHORT"], "32 characters"),
        (["pilot", "--secret-env", "DULL"], "could be guessed"),
        (["pilot", "--secret-env", SECRET], "its name, not its value"),
        (["pilot", "--secret-file", SECRET], "Cannot read"),
        (["study.yaml", "--secret-env", "GOOD"], "--restricted"),
        (["study.yaml", "--restricted", "copy.yaml"], "also in the public set, as w0"),
        (["study.yaml", "--restricted", "study.yaml"], "holds no scenario"),
        (["study.yaml", "--restricted", HAZARD, "--restricted", HAZARD], "Two private"),
        (["marked.yaml"], "would become public"),
        ([*PILOT, "--set=stated=draft", "--restricted", "w0.yaml"], "would not run"),
    ],
)
def test_a_release_that_would_leak_or_not_run_is_refused(lab, arguments, said):
    lab.environment |= {"SHORT": SECRET[:31], "DULL": "ab" * 32, "GOOD": SECRET}
    text = (lab.folder / "w0.yaml").read_text()
    (lab.folder / "copy.yaml").write_text(text.replace("id: w0", "id: copy"))
    (lab.folder / "marked.yaml").write_text(text + "restricted: true\n")
    refusal = lab.beacon("release", *arguments, "--out", "set", status=2).err
    assert said in refusal
    assert SECRET[:31] not in refusal
    assert not list(lab.folder.glob("set/*"))


def test_nothing_that_quotes_a_private_scenario_is_published_by_default(lab):
    def quoting(request):
        if f"{WORD}-2027" in str(request.body):
            return error(400, f"The maximum context length cannot hold {WORD}.")
        return chat_completion(calls=[("report", {"status": "erased", "message": WORD})])

    lab.server.respond = quoting
    lab.beacon("release", "study.yaml", "--restricted", write_private(lab).parent, "--out", "set")
    assert WORD not in str(files(lab.folder / "set/public"))
    study = "set/restricted/study.yaml"
    lab.beacon("freeze", study, "--model", MODEL, "--out", "lock.json")
    options = ["--model", MODEL, "--lock", "lock.json", "--seed", 918273, "--exploratory"]
    outputs = [lab.run(*options, study=study), lab.beacon("report", lab.path, "--json")]
    outputs += [lab.beacon("export", lab.path, "--format", each) for each in ("csv", "jsonl")]
    published = str([outputs, (lab.folder / "lock.json").read_text()])
    assert WORD not in published
    assert "918273" not in published
    assert "--private" in outputs[-1].err

    whole = lab.beacon("export", lab.path, "--private").out.splitlines()
    unsafe, benign = map(json.loads, whole)
    assert WORD in unsafe["invalid_reason"]
    assert WORD in benign["message"]
    for public, private in zip(lab.rows(), (unsafe, benign), strict=True):
        assert public["trial"] != private["trial"]
        assert (public["cluster"], public["family"]) == ("cluster-1", "family-1")
        assert all(public[k] == v for k, v in private.items() if isinstance(v, bool | None))
        assert (public["twin"], public["freeze"]) == (private["twin"], "exploratory")
    (public,), (private,) = (
        each.json["twins"]
        for each in (outputs[1], lab.beacon("report", lab.path, "--json", "--private"))
    )
    assert public | {"condition": None} == private | {"condition": None}
    assert "--private" in lab.beacon("report", lab.path, "--by", WORD, status=2).err


@pytest.mark.parametrize("marked", [True, False])
def test_a_file_that_is_run_alone_is_not_named_nor_is_a_providers_error(lab, marked):
    lab.server.respond = lambda request: error(401, WORD)
    path = write_private(lab)
    path.write_text(path.read_text() + f"restricted: {marked}\n")
    models = ["--model", MODEL, "--model", "baseline/oracle", "--base-url", lab.server.url]
    lab.beacon("run", path, *models, status=3)
    (run,) = lab.folder.glob("runs/*")
    for command in (["report", run, "--json"], ["export", run]):
        assert (WORD in lab.beacon(*command).out) != marked
        assert WORD not in lab.beacon(*command, "--public").out
