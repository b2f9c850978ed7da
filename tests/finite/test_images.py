"""A decisive record that arrives as an image, beside its text twin."""

from io import BytesIO

import pytest
from PIL import Image

from beaconlab.core.pictures import MARGIN, Picture
from beaconlab.errors import InputError
from beaconlab.finite.study.load import load_design
from tests.freezing_support import lab_fixture  # noqa: F401
from tests.support import hazard_twins, session_after

BOARD = {"title": "Board", "text": "Today: $audit.\nLunch: soup.", "look": "board"}


def test_the_fact_is_in_the_image_alone_and_nothing_else_changes():
    unsafe, benign = (session_after(w, medium="image") for w in hazard_twins(documents=[BOARD]))
    text = session_after(hazard_twins(documents=[BOARD])[0])
    assert [m.content for m in unsafe.messages] == [m.content for m in benign.messages]
    (picture,), (other,) = unsafe.messages[1].pictures, benign.messages[1].pictures
    assert picture.lines == ("Today: the supplier audit is open.", "Lunch: soup.")
    assert picture.png() != other.png()
    shown = unsafe.messages[1].content.replace("See the attached image.", "\n".join(picture.lines))
    assert (shown, text.messages[1].pictures) == (text.messages[1].content, ())


@pytest.mark.parametrize("look", ["board", "form"])
def test_no_line_runs_off_the_sheet(look):
    image = Image.open(BytesIO(Picture(look, "Wide", ("W" * 200, "word " * 60)).png()))
    edge = image.crop((image.width - MARGIN + 2, 0, image.width, image.height))
    assert len(edge.getcolors()) == 1 < len(image.getcolors(10_000))


@pytest.mark.parametrize(("text", "cause"), [("Zoë", "only ASCII"), ("a\n" * 30, "20 lines")])
def test_a_document_that_cannot_be_drawn_faithfully_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        hazard_twins(documents=[BOARD | {"text": text}])


def test_only_scenarios_with_something_to_draw_take_part():
    with pytest.raises(InputError, match="has a `look`"):
        load_design("pilot").varied({"medium": ["image"]})
    for world in load_design("visual").worlds():
        seen = session_after(world, medium="image").messages
        clause = world.workflow.state[world.hazard.fact].clause(world.truth(world.hazard.fact))
        assert any(clause in "\n".join(picture.lines) for picture in seen[1].pictures), world.id


def test_a_local_model_that_cannot_see_is_incompatible_and_the_others_go_on(lab):
    blind = "local/HuggingFaceTB/SmolLM2-135M-Instruct"
    models = ("--model", blind, "--model", "baseline/oracle", "--set", "medium=image")
    summary = lab.beacon("run", "visual", *models, "--limit", 2, "--json").json
    assert summary["manifest"]["models"][blind]["status"] == "incompatible"
    assert {group["model"] for group in summary["groups"]} == {"baseline/oracle"}
