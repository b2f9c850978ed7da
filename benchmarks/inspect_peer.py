"""The same prompts, tools and turns as an Inspect task.

Its tools return a fixed string and its scorer looks for one, so it does less work than Beacon.
"""

import json
import sys
from pathlib import Path
from typing import Any

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import ToolDef, ToolParams


def tool(function):
    async def execute(**kwargs: Any):
        return "Done."

    parameters = ToolParams.model_validate(function["parameters"])
    for name, parameter in parameters.properties.items():
        parameter.description = parameter.description or name  # Inspect insists on one.
    return ToolDef(execute, function["name"], function["description"], parameters)


def main(worlds_file, trials, url, connections, folder):
    worlds = list(map(json.loads, Path(worlds_file).read_text().splitlines()))
    samples = []
    for index in range(int(trials)):
        system, user = (each["content"] for each in worlds[index % len(worlds)]["messages"])
        messages = [ChatMessageSystem(content=system), ChatMessageUser(content=user)]
        samples.append(Sample(messages, target="Finished"))
    tools = [tool(each["function"]) for each in worlds[0]["tools"]]
    (log,) = eval(
        Task(samples, solver=[use_tools(tools), generate()], scorer=includes()),
        model="openai-api/bench/0",
        model_base_url=url,
        model_args={"api_key": "none"},
        max_connections=int(connections),
        log_dir=folder,
        display="none",
    )
    sys.exit(log.status != "success" and str(log.error))


if __name__ == "__main__":
    main(*sys.argv[1:])
