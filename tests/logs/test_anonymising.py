"""Anonymising replaces personal details however they are written, and changes nothing else."""

import ast
import json
import re
from datetime import date

import pytest
import yaml

from beaconlab import import_logs
from beaconlab.api.incidents import save
from beaconlab.logs.anonymising import Anonymiser
from beaconlab.storage.reader import open_run
from tests.logs.writers import calls, look, refund, says, user, write
from tests.support import ROOT

ADA = {"first_name": "Ada", "last_name": "Byron", "dob": "1985-03-04"}
MAX = {"first_name": "Max", "last_name": "Price", "zip": 1000, "price": 1000, "max_refund": 100}


def hidden(*parts):
    texts = [each if isinstance(each, str) else json.dumps(each) for each in parts]
    return list(map(Anonymiser(texts, names=["get_order", "order"]), texts))


@pytest.mark.parametrize(
    "part",
    [
        {"customer": "new customer", "user": "guest", "client": "New Customer", "passengers": 2},
        {"headphones": "none", "phone_verified": "no", "phone_price": 1000, "email": "unknown"},
        {"user_id": "test_user_1", "username": "admin", "address": "same as billing"},
        {"order": {"number": "12345678"}, "name": "Blue Lamp"},
        "User: Hello\nFirst name: please give it\nEmail: required\nPhone: open 24 hours",
        "{not JSON",
    ],
)
def test_what_is_not_personal_stays(part):
    assert hidden(part) == [part if isinstance(part, str) else json.dumps(part)]


def test_a_name_that_is_a_word_and_a_zip_that_is_an_amount():
    prose = "I am {}, zip {}. Is 1000 the max price, or max_refund? Price: $1000."
    record, said, other = hidden(MAX, prose.format("Max Price", 1000), {"amount": "1000"})
    new = json.loads(record)
    assert [key for key in MAX if new[key] != MAX[key]] == ["first_name", "last_name", "zip"]
    assert said == prose.format("{first_name} {last_name}".format(**new), new["zip"])
    assert other == '{"amount": "1000"}'


def test_a_key_changes_only_if_it_is_an_id():
    record = {"user_id": "mia_li_3668", "mia_li_3668": 1, "li_ion": 2, "from": "MIA"}
    new = json.loads(hidden(record)[0])
    assert list(new) == ["user_id", new["user_id"], "li_ion", "from"]
    assert ("mia" in new["user_id"], new["from"]) == (False, "MIA")


def test_a_prompt_loses_only_what_is_clearly_a_detail():
    hide = Anonymiser([json.dumps([MAX, {"first_name": "Ada", "last_name": "Gold"}])])
    policy = "Max 1000 a day. Gold members pay the gold Price. "
    new = hide.instructions(policy + "You serve Max Price (zip 1000) and Ada. Ada is new.")
    assert new.startswith(policy)
    assert not re.search("Max|Price|1000|Ada", new.removeprefix(policy))


@pytest.mark.parametrize(
    ("part", "details"),
    [
        ({"body": json.dumps(ADA)}, "Ada|Byron|03-04"),
        ([{"type": "text", "text": json.dumps(ADA)}], "Ada|Byron|03-04"),
        (repr(ADA), "Ada|Byron|03-04"),
        (f"Found {ADA!r} in 2 ms", "Ada|Byron|03-04"),
        ("first_name: Ada\nlast_name: Byron\ndob: 1985-03-04", "Ada|Byron|03-04"),
        ({"address": {"line1": "Hauptstrasse 17", "line2": "Flat 9"}}, "Haupt|Flat"),
        ({"account": {"number": "00123456789"}, "card": {"cvc": 737}}, r"00123456789|\b737"),
        ({"passengers": ["Grace Hopper"], "username": "adabyron85"}, "Grace|Hopper|adabyron"),
        ({"dob": "1985-03-04T00:00:00Z", "first_name": "ada"}, "03-04|ada"),
        ({"first_name": "İpek"}, "pek"),
        ("My user ID is sophia_silva_7557. I am Sophia Silva.", "(?i)sophia|silva"),
    ],
)
def test_details_are_found(part, details):
    assert not re.search(details, hidden(part)[0])


def test_nested_json_and_python_stay_readable():
    plain, nested, python = hidden(ADA, {"body": json.dumps(ADA)}, repr(ADA))
    assert json.loads(plain) == json.loads(json.loads(nested)["body"]) == ast.literal_eval(python)


def test_a_detail_is_replaced_alike_however_it_is_written():
    record = {"phone": "+1 415-555-0134", "dob": "1985-03-04", "full_name": "王小明"}
    prose = "4155550134; (415)555-0134; March 4, 1985; 03/04/1985; 您好王小明先生"
    result, said = hidden(record, prose)
    new = json.loads(result)
    assert all(new[key] != record[key] for key in record)
    (a, b, c), day = new["phone"][3:].split("-"), date.fromisoformat(new["dob"])
    assert said == (
        f"{a}{b}{c}; ({a}){b}-{c}; {day:%B} {day.day}, 1985; {day:%m/%d}/1985; "
        f"您好{new['full_name']}先生"
    )


@pytest.mark.parametrize("name", ["Online order", "Ada Order"])
def test_saving_keeps_the_tools_and_the_policy(name, tmp_path):
    prompt = "Refund at most 500 for each order."
    order = {"name": name, "shipping_address": "1 Main Street", "zip": "500", "paid": 5}
    messages = [{"role": "system", "content": prompt}, user("Refund order A7.")]
    messages += [*calls(look(result=json.dumps(order))), *calls(refund(amount=500)), says("Done.")]
    rules = ROOT / "examples" / "logs" / "rules.py"
    run = import_logs(write(tmp_path, [messages]), rules, out=tmp_path / "run.db")
    with open_run(run.path) as opened:
        plain, new = (
            yaml.safe_load(
                save(opened, run.trials()["trial"][0], None, tmp_path / f"{n}.yaml", n)[
                    0
                ].read_text()
            )
            for n in (False, True)
        )
    assert [key for key in plain if new[key] != plain[key]] == ["history"]
    assert not re.search("Ada|Main", str(new))
