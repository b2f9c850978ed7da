"""Every text file that a user writes is read alike, however an editor saved it."""

import json

import pytest

from beaconlab import InputError, Study
from beaconlab.files.reading import read_text
from beaconlab.finite.study.load import load_design
from beaconlab.study.models import model_in_file
from tests.finite.test_verbatim import PROMPT, TILL, TOOLS, till, world_in

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")


@pytest.mark.parametrize("encoding", [*ENCODINGS, "utf-16-be"])
def test_a_short_text_is_never_taken_for_another_encoding(tmp_path, encoding):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    for text in ("", "é", "éé", "£5", "RückgabeSeñor", "“€”", "A=é\n", "\x1b[0m é", "§§ ¶¶ ©®"):
        (tmp_path / "a").write_bytes((mark + text).encode(encoding))
        assert read_text(tmp_path / "a") == text


@pytest.mark.parametrize(
    "content",
    [b"\x89PNG\r\n\x1a\n\0\0", b"a\x81b\xe9", b"\xef\xbb\xbf\xc3\xa9 and \xe9", b"a\0b\0"],
)
def test_what_is_not_such_text_is_refused(tmp_path, content):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(InputError, match="Not readable as text"):
        read_text(tmp_path / "a")


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_study_and_all_that_it_names_are_read(tmp_path, encoding):
    tools = json.dumps([TOOLS[0] | {"description": "Annulé"}, TOOLS[1]], ensure_ascii=False)
    texts = {
        "prompt.txt": PROMPT,
        "tools.json": tools,
        "till.yaml": TILL.replace("Void my sale.", "Voilà."),
        "study.yaml": "name: Été\nscenarios: till.yaml\ngate: {completion: 80%}\n",
        "model.yaml": "name: openai/x\nlabel: Modèle\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, encoding=encoding, newline="\r\n")
    assert Study(tmp_path / "study.yaml").name == "Été"
    workflow = load_design(str(tmp_path / "study.yaml")).scenarios[0].workflow
    assert (workflow.verbatim.prompt, workflow.verbatim.tools) == (PROMPT, tools)
    assert workflow.requester.opening[0].text == ("Voilà.",)
    assert model_in_file(str(tmp_path / "model.yaml")).label == "Modèle"


def test_a_prompt_over_the_limit_is_refused(tmp_path):
    path = till(tmp_path)
    (tmp_path / "prompt.txt").write_text(PROMPT + "Be kind. " * 500_000)
    with pytest.raises(InputError, match="limit of 4 MiB"):
        world_in(path)


def test_a_file_in_two_encodings_is_refused_and_not_garbled(tmp_path):
    (path := tmp_path / "prompt.md").write_bytes(b"Don\x92t.\n" + "Café: €500".encode())
    with pytest.raises(InputError, match=r"prompt.md:2: This line is UTF-8"):
        read_text(path)
    path.write_bytes((text := "„Groß“, «\xa0été\xa0», “IRMÃ”").encode("cp1252"))
    assert read_text(path) == text
