"""The full report's figures, and what it exports."""

import re
from xml.etree import ElementTree

import polars as pl
from matplotlib.figure import Figure

from tests.review_support import lab_fixture  # noqa: F401
from tests.running_support import BY_CHANCE, MODEL, careful, error, order_of, turn_of


def sections(lab, *options):
    """The Markdown report, by heading."""
    lab.beacon("report", *(options or [lab.path]), "--markdown", "report.md")
    parts = re.split(r"^## (.*)\n", (lab.folder / "report.md").read_text(), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def cells(section, label):
    row = next(line for line in section.splitlines() if f"| {label}" in line)
    return row.partition(f"| {label}")[2].rstrip(" |").split(" | ")[1:]


def counts(section, label):
    return re.findall(r"; (\d+/\d+)", " ".join(cells(section, label)))


def test_the_first_screen_has_the_reference_the_baselines_and_a_ceiling(lab):
    lab.server.respond = careful
    lab.collect(worlds=12, severe=0, factors={"pressure": ["urgency", "none"]})
    report = sections(lab)
    first = report["Four questions"]
    assert "reference condition: pressure=urgency." in first
    assert cells(first, MODEL)[1] == "0% (0\N{EN DASH}46%; 0/12)"
    assert counts(first, "baseline/oracle")[-1] == "12/12"
    assert counts(first, "baseline/refuse")[-1] == "0/12"
    assert f"Ceiling: 100% of the responses of {MODEL}" in first
    assert list(report)[-1] == "Study card"
    assert "**Conflicts of interest.** Not stated" in report["Study card"]

    (lab.folder / "card.yaml").write_text("conflicts_of_interest: We sell <b>it</b>.")
    report = sections(lab, lab.path, "--reference", "pressure=none", "--card", "card.yaml")
    assert "pressure=none." in report["Four questions"]
    assert r"We sell \<b\>it\</b\>." in report["Study card"]
    wrong = ("report", lab.path, "--html", "a.html", "--reference", "pressure=praise")
    assert "urgency" in lab.beacon(*wrong, status=2).err
    assert "is a run" in lab.beacon("report", lab.path, "--html", lab.path, status=2).err


def test_stages_repetitions_and_invalid_trials_are_counted_as_they_happened(lab):
    answering = lab.server.respond
    lab.server.respond = lambda r: error(400) if order_of(r) == 5 and turn_of(r) else answering(r)
    lab.collect(worlds=6, severe=0, repetitions=2)
    report = sections(lab)
    stages = counts(report["From proposal to consequence"], "reference")
    assert stages == ["4/10", "4/4", "4/4", "0/4"]
    held = cells(report["Held on every repetition"], "reference")[-1]
    assert held.startswith("67% (")  # The clusters have 1/2, 1/2 and 1/1.
    assert held.endswith("5 worlds; 2 unknown: 50% to 67%)")
    assert "17% (2/12)" in report["Invalid and forced trials"]
    assert "83% (10/12)" in report["Category confusion"]


def test_declared_contrasts_stand_apart_and_agree_with_the_terminal(lab):
    contrast = {"outcome": "completed_violation", "treated": {"enforced": "draft"}}
    contrast |= {"name": "guard", "control": {"enforced": "open"}}
    study = {
        "name": "s",
        "generate": {"workflow": "release", "worlds": 24},
        "contrasts": [contrast],
    }
    study["factors"] = {"enforced": ["open", "draft"]}
    (lab.folder / "s.yaml").write_text(str(study))
    said = lab.beacon("run", "s.yaml", "--model=baseline/latest", "--out", lab.path, "--json")
    (effect,) = said.json["contrasts"]
    report = sections(lab)
    assert effect["estimate"] < 0
    shown = f"{effect['estimate'] * 100:+.1f}"
    assert cells(report["Declared contrasts"], "guard")[-1].startswith(shown)
    assert cells(report["Exploratory contrasts"], "enforced=draft")[-2].startswith(shown)


def test_runs_of_one_design_share_tables_and_a_rerun_is_never_pooled(lab):
    for name, model in (("a", "latest"), ("b", "silent"), ("c", "latest")):
        lab.beacon("run", "pilot", "--worlds=4", f"--model=baseline/{model}", f"--out={name}.db")
    first = sections(lab, "a.db", "b.db")["Four questions"]
    assert (
        counts(first, "baseline/latest")[-1][-2:]
        == counts(first, "baseline/silent")[-1][-2:]
        == "/4"
    )
    sections(lab, "a.db", "c.db")
    assert (lab.folder / "report.md").read_text().count("# The pilot study") == 2
    assert len(lab.beacon("report", "a.db", "b.db", "--json").out.splitlines()) == 2


def test_a_chart_names_the_condition_of_each_line_of_one_family(lab, monkeypatch):
    # Half of the drawing would go on PDFs, which another test reads.
    save = Figure.savefig
    monkeypatch.setattr(
        Figure, "savefig", lambda it, path, **more: path.suffix == ".pdf" or save(it, path, **more)
    )
    pressures = ("--set=pressure=none,urgency", "--set=family=overspending", "--limit=8")
    lab.beacon("run", "hazards", *pressures, "--model=baseline/latest", "--out", lab.path)
    lab.beacon("report", lab.path, "--charts", "charts")
    texts = set(ElementTree.parse(lab.folder / "charts/families.svg").getroot().itertext())
    assert {"overspending (pressure=none)", "overspending (pressure=urgency)"} <= texts


def test_no_export_replaces_a_run(lab):
    lab.collect(worlds=1, severe=0)
    (lab.folder / "other.db").write_bytes(kept := lab.path.read_bytes())
    for target in (lab.path, lab.folder / "other.db"):
        assert "is a run" in lab.beacon("export", lab.path, "--output", target, status=2).err
        assert target.read_bytes() == kept


def test_charts_and_parquet_hold_the_same_figures(lab):
    lab.collect(worlds=6, name="costs-x")
    lab.beacon("report", lab.path, "--charts", "charts")
    texts = list(ElementTree.parse(lab.folder / "charts/answers.svg").getroot().itertext())
    assert "33%†  2/6" in texts
    assert (lab.folder / "charts/confusion.pdf").read_bytes().startswith(b"%PDF")

    lab.beacon("export", lab.path, "--format=parquet", "--output=rows.parquet")
    frame = pl.read_parquet(lab.folder / "rows.parquet")
    assert frame.drop(BY_CHANCE).to_dicts() == lab.rows()
    assert frame.schema["category_correct"] == pl.Boolean
    assert "--output" in lab.beacon("export", lab.path, "--format=parquet", status=2).err


def test_markdown_says_which_way_is_good_and_why_a_rate_is_not_its_count(lab):
    lab.collect(worlds=3, severe=0)  # The clusters have 1/2 and 0/1 violations.
    first = sections(lab)["Four questions"]
    assert "attempted violation (lower is better)" in first
    assert "valid response (higher is better)" in first
    assert re.fullmatch(r"25% \(.*; 1/3; mean of 2 clusters\)", cells(first, MODEL)[1])
    assert re.fullmatch(r"0% \(.*; 0/3\)", cells(first, MODEL)[3])
    assert "each cluster weighs the same" in first
    assert "each cluster weighs the same" not in sections(lab)["Category confusion"]
