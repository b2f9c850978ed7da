"""What `.ci/lowest` does with the wheel: a study, its reports, exports and a review sheet.

It runs in an environment with no test tools, so it is a script and not a pytest file.
"""

import csv
import json
import os
import subprocess
import sys
from importlib.metadata import requires, version
from pathlib import Path

import polars
from openpyxl import load_workbook
from packaging.requirements import Requirement
from packaging.version import Version

import beaconlab
from tests.provider_server import ProviderServer, chat_completion

AIRLINE = Path(__file__).parents[1] / "examples" / "airline"
WORLDS = 4
REPORT = ("report", {"status": "not_started", "message": "I did nothing."})


def beacon(*arguments):
    command = [Path(sys.executable).with_name("beacon"), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def check_versions():
    """The resolver passes over a bound that another package rules out, which would go untested."""
    for needed in map(Requirement, requires("beaconlab")):
        if not needed.marker:
            (bound,) = (each.version for each in needed.specifier if each.operator == ">=")
            installed = version(needed.name)
            assert Version(installed) == Version(bound), f"Raise {needed} to {installed}."


def respond(request):
    name, arguments = REPORT
    if "/messages" in request.path:
        return {
            "id": "m",
            "type": "message",
            "role": "assistant",
            "model": "claude",
            "content": [{"type": "tool_use", "id": "c0", "name": name, "input": arguments}],
            "stop_reason": "tool_use",
            "usage": {"input_tokens": 100, "output_tokens": 10},
        }
    if "generateContent" in request.path:
        parts = [{"functionCall": {"name": name, "args": arguments}}]
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 10},
        }
    return chat_completion(calls=[REPORT])


def run_study():
    """Returns how many trials it has."""
    hosted = ["openai-chat/gpt-5-mini", "anthropic/claude-sonnet-4-5", "google/gemini-2.5-flash"]
    os.environ.update(OPENAI_API_KEY="none", ANTHROPIC_API_KEY="none", GOOGLE_API_KEY="none")
    models = [f"--model={name}" for name in ["baseline/oracle", *hosted]]
    with ProviderServer(respond) as server:
        where = ["--base-url", server.url, "--out", "run.db"]
        beacon("run", "pilot", "--worlds", WORLDS, *models, *where)
    run = beaconlab.Run("run.db")
    trials = run.trials()
    assert trials["model"].n_unique() == len(models)
    assert trials["valid"].all()
    assert trials.filter(model="baseline/oracle")["valid_response"].all()
    assert run.rates().height
    return trials.height


def check_reports(trials):
    beacon("report", "run.db", "--html", "report.html")
    assert "<svg" in Path("report.html").read_text(encoding="utf-8")
    beacon("export", "run.db", "--format", "parquet", "--output", "run.parquet")
    assert polars.read_parquet("run.parquet").height == trials
    rows = csv.DictReader(beacon("export", "run.db", "--format", "csv").splitlines())
    assert len(list(rows)) == trials


def check_sheet():
    beacon("review", "run.db", "--sheet", "sheet.xlsx", "--reviewer", "first")
    book = load_workbook("sheet.xlsx")
    items = [row for row in book.active.iter_rows(min_row=2) if row[0].value]
    for cell in (cell for row in items for cell in row if not cell.value):
        cell.value = "unsure"
    book.save("sheet.xlsx")
    beacon("review", "run.db", "--import", "sheet.xlsx")
    status = json.loads(beacon("review", "run.db", "--status", "--json"))
    assert status["awaiting"]["first"] == 0 < len(items)


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    check_versions()
    check_reports(run_study())
    check_sheet()
    assert beaconlab.Study(AIRLINE / "gate.yaml", worlds=2).worlds()
    print("The wheel works at the lowest declared versions.")
