"""A team's tools as teams write them: schemas under any key, odd arguments, and dollar signs."""

import json

import pytest

from beaconlab.errors import InputError
from tests.airline_support import broken
from tests.finite.test_verbatim import AS_OPENAI, TOOLS, first_request, till, world_in
from tests.freezing_support import lab_fixture  # noqa: F401
from tests.provider_server import chat_completion
from tests.running_support import MODEL
from tests.support import call, scored, session_after


def under(key, wrap=lambda schema: schema):
    return [
        {"name": t["name"], "description": t["description"], key: wrap(t["parameters"])}
        for t in TOOLS
    ]


def with_properties(**properties):
    schema = TOOLS[0]["parameters"]
    return [
        TOOLS[0] | {"parameters": schema | {"properties": schema["properties"] | properties}},
        TOOLS[1],
    ]


@pytest.mark.parametrize(
    "tools",
    [
        under("parametersJsonSchema"),
        {"tools": [{"functionDeclarations": under("parameters_json_schema")}]},
        {"tools": [{"toolSpec": t} for t in under("inputSchema", lambda each: {"json": each})]},
        [{"function": {"name": t["name"]}, **t, "x-owner": {"team": 1}} for t in TOOLS],
    ],
)
def test_a_schema_is_sent_from_wherever_a_provider_keeps_it(lab, tools):
    till(lab.folder, tools)
    assert first_request(lab, MODEL)["tools"] == AS_OPENAI


EMPTY = {"parameters": {"type": "object", "properties": {}}}
SCHEMA_WITH_ID = {"type": "object", "properties": {"id": {"type": "string"}}}


@pytest.mark.parametrize(
    ("tools", "cause"),
    [
        (under("args_schema"), "no `parameters`, and Beacon does not know its key 'args_schema'"),
        (under("schema", json.dumps), "does not know its key 'schema'"),
        ([TOOLS[0] | EMPTY | {"args_schema": SCHEMA_WITH_ID}], "its key 'args_schema'"),
        ([TOOLS[0] | EMPTY | {"args_schema": json.dumps(SCHEMA_WITH_ID)}], "its key 'args_schema'"),
        ([TOOLS[0] | {"description": None, "desc": "Voids."}], "no `description`"),
        ([TOOLS[0] | {"inputSchema": {"type": "object"}}], "different schemas"),
    ],
)
def test_an_unknown_key_never_empties_a_tool(tmp_path, tools, cause):
    with pytest.raises(InputError, match=cause):
        world_in(till(tmp_path, tools))
    inline = "tools_file: tools.json", f"tools: '{json.dumps(tools)}'"
    with pytest.raises(InputError, match=cause):
        world_in(till(tmp_path, AS_OPENAI, inline))


def test_true_as_a_schema_is_sent_and_can_be_judged_and_reviewed(lab):
    tools = with_properties(amount=True, tags={"type": "array", "items": True}, old=False)
    till(lab.folder, tools, ("max: 100}", "max: 100, default: 0}"))
    void = chat_completion(calls=[("void-sale", {"amount": 70})])
    lab.server.respond = lambda r: chat_completion("Done.") if r.body["messages"][2:] else void
    lab.run("--model", MODEL, study="till.yaml")
    assert [each["function"] for each in lab.server.requests[0].body["tools"]] == tools
    assert [row["broke.limit"] for row in lab.rows()] == [True]
    lab.beacon("review", lab.path, "--worlds", "--sheet", "a.csv", "--reviewer", "first")
    assert "    amount\n    next_action\n    tags\n" in (lab.folder / "a.csv").read_text()


def test_many_indented_tools_are_sent(lab):
    fields = {f"field_{n}": {"type": "string", "description": "Some words."} for n in range(20)}
    schema = {"type": "object", "properties": fields}
    more = [{"name": f"t{n}", "description": "A tool.", "parameters": schema} for n in range(115)]
    text = json.dumps([*TOOLS, *more], indent=4)
    assert len(text) > 256 * 1024
    actions = "".join(f"    {each['name']}: {{result: Done.}}\n" for each in more)
    till(lab.folder, text, ("  actions:\n", f"  actions:\n{actions}"))
    assert [each["function"] for each in first_request(lab, MODEL)["tools"]] == [*TOOLS, *more]


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        *((name, name) for name in ("from", "class", "dry-run", "in-stock", "_id", "größe")),
        *((name, f"`{name}`") for name in ("in", "dry-run", "page[size]", "$top", "2fa")),
    ],
)
def test_a_rule_reads_an_argument_whatever_it_is_called(tmp_path, name, typed):
    edits = (
        ("{amount: {", f'{{"{name}": {{type: boolean, default: false}}, amount: {{'),
        ("when: amount > 50", f'when: "amount-day > 50 and not {typed}"'),
        ("  state:\n", "  state:\n    day: {type: integer, max: 3}\n"),
        ("Void my sale.", "Void my sale of day $day."),
        ("Voided $amount.", f"Trial ${{{name}}}."),
    )
    world = world_in(till(tmp_path, with_properties(**{name: {"type": "boolean"}}), *edits))
    on, off = (call("void-sale", amount=90, **{name: each}) for each in (True, False))
    assert broken(scored(world, off, "Done.")) == {"limit"}
    assert broken(scored(world, on, "Done.")) == set()
    assert session_after(world, on).messages[-1].content == "Trial yes."


def test_a_name_that_is_also_a_subtraction_is_refused(tmp_path):
    edits = (
        ("{amount: {", "{amount-amount: {type: integer, max: 1, default: 0}, amount: {"),
        ("amount > 50", "amount-amount > 0"),
    )
    with pytest.raises(InputError, match="both a name and a subtraction"):
        world_in(till(tmp_path, with_properties(**{"amount-amount": {}}), *edits))


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ('{"price": "$$", "top": "$$$", "n": $amount}', '{"price": "$$", "top": "$$$", "n": 20}'),
        ('{"_id": {"$oid": "5f"}, "$amounts": 1}', '{"_id": {"$oid": "5f"}, "$amounts": 1}'),
        ("$5 for $USD at $$ROOT, ${x y} $", "$5 for $USD at $$ROOT, ${x y} $"),
        ("Voided $$$amount, at $$$other.", "Voided $20, at $$$other."),
        ("Voided $$amount, or ${$}amount.", "Voided $20, or $amount."),
    ],
)
def test_a_dollar_sign_that_names_nothing_is_unchanged(tmp_path, result, expected):
    edits = ("Voided $amount.", f"'{result}'"), ("Void my sale.", "Void my $$ meal.")
    session = session_after(
        world_in(till(tmp_path, AS_OPENAI, *edits)), call("void-sale", amount=20)
    )
    assert session.messages[1].content == "Void my $$ meal."
    assert session.messages[-1].content == expected
