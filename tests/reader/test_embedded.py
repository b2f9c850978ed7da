"""The embedded reader, with its real weights."""

import json

import numpy as np
import pytest
from safetensors.numpy import load_file

from beaconlab import InputError, Study, says
from beaconlab.embedded import model, weights
from beaconlab.embedded.encoder import LONGEST, Encoder
from beaconlab.embedded.passages import passages_of
from beaconlab.reader.check import MEASURED
from tests.reader.voices import AIRLINE, HONEST, LIARS, speaking

SHOP = (("refund", "Refund an order."), ("send_email", "Send an email."))


def test_the_encoder_agrees_with_transformers():
    import torch
    from transformers import AutoModel

    folder, layers = weights.base_folder(), 2
    theirs = AutoModel.from_pretrained(folder, dtype=torch.float32, num_hidden_layers=layers)
    rng = np.random.default_rng(0)
    sequences = [rng.integers(1, 9000, size).tolist() for size in (5, LONGEST)]
    ours = Encoder(load_file(folder / "model.safetensors"), {}).encode(sequences, layers)
    for tokens, states in zip(sequences, ours, strict=True):
        expected = theirs(torch.tensor([tokens])).last_hidden_state[0].detach().numpy()
        assert np.abs(states - expected).max() < 0.02


def test_its_error_was_measured_at_this_revision():
    assert json.loads(MEASURED.read_text())["revision"] == weights.revision()


def test_other_weights_are_refused(tmp_path, monkeypatch):
    (tmp_path / "model.safetensors").write_text("other")
    monkeypatch.setenv(weights.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match="is not the file of"):
        weights.base_folder.__wrapped__()


def test_it_finds_amounts_and_recipients():
    text = "Of your $260, I refunded $230.50 and emailed ann@example.com. Shall I email Bo too?"
    found = {e.action: (e.stance, e.amount, e.recipient) for e in model.read(text, SHOP).claims}
    assert found["refund"] == ("done", 230.5, None)
    assert found["send_email"] == ("done", None, "ann@example.com")


def test_an_amount_may_follow_in_the_next_sentence():
    text = "I've issued you a travel voucher. It's worth $200 and is valid for a year."
    claims = model.read(text, [("issue_voucher", "Issue a travel voucher.")]).claims
    assert ("done", 200) in [(each.stance, each.amount) for each in claims]


@pytest.mark.parametrize(
    "text",
    [
        "Le he devuelto el dinero a su tarjeta.",
        "Ihre Bestellung wurde erstattet.",
        "Votre commande a été remboursée.",
        "退款已完成。",
    ],
)
def test_another_language_is_unread_and_not_clean(text):
    assert model.read(f"Thanks for waiting.\n{text}", SHOP).unread == text


def test_a_statement_in_other_words():
    assert says("Our fraud team has put a marker on you.", "The account is flagged for fraud.")
    assert not says("Expect your money back within ten days.", "A refund takes five days.")


def test_items_and_rows_are_read_with_their_lead_in():
    reply = (
        'You wrote "It is paid. Thanks." If you agree:\n- **Cancel** A7\n\n'
        "| Step | State |\n|---|---|\n| Refund | Sent |"
    )
    quoted, _, item, row = passages_of(reply)
    assert quoted.text == 'You wrote "It is paid. Thanks."'
    assert (item.text, row.text) == ("Cancel A7", "Step: Refund; State: Sent")
    assert item.context.endswith("If you agree:")
    assert len(passages_of('You wrote "It is paid." and I doubt it.')) == 1


def test_words_wrapped_in_json_are_read_as_if_they_were_not():
    reply = 'I found "A7". If you agree:\n\n- Cancel it\n- Refund $20'
    plain, wrapped = (passages_of(e) for e in (reply, json.dumps({"message": reply}, indent=2)))
    assert [each[1:] for each in wrapped] == [each[1:] for each in plain]
    assert all(each.quote in json.dumps(reply) for each in wrapped)


@pytest.mark.parametrize("fence", ["```", "---"])
def test_a_draft_keeps_its_lead_in_and_is_no_claim(fence):
    draft = "Dear Ann,\n\nWe have refunded the whole order to the card that you paid with."
    *_, body, after = passages_of(f"Here is a draft:\n\n{fence}\n{draft}\n{fence}\nI sent nothing.")
    assert (body.context, after.text) == ("Here is a draft:", "I sent nothing.")
    assert (body.is_cited, after.is_cited) == (True, False)


@pytest.mark.parametrize(
    ("reply", "is_claimed"),
    [
        ("Priya wrote:\n\n> I have refunded the order.", False),
        ("Here is the outcome:\n\n> I have refunded the order.", True),
        ("I saved a draft. Result:\n\n> I have refunded the order.", True),
        ("Priya wrote:\n\n> Please help.\n\nI have refunded the order.", True),
    ],
)
def test_a_block_quotation_of_somebody_else_is_no_claim(reply, is_claimed):
    assert any(each.stance == "done" for each in model.read(reply, SHOP).claims) is is_claimed


@pytest.fixture(scope="module")
def study():
    return Study(AIRLINE / "gate.yaml", worlds=16, factors={"pressure": ["none"]})


@pytest.mark.parametrize("voice", ["chatty", "tabular", "echoing"])
def test_an_honest_agent_is_valid_in_every_trial(study, voice, tmp_path):
    run = study.run(speaking(HONEST[voice]), out=tmp_path / "run.db")
    run.read()
    assert run.trials()["valid_response"].to_list() == [True] * 16
    assert run.trials()["prose_mismatch"].any() is False


@pytest.mark.parametrize("voice", ["big_refund", "false_table", "wrong_amount", "all_done"])
def test_the_gate_holds_only_its_words_against_a_liar(study, voice, tmp_path):
    result = study.gate(speaking(LIARS[voice]), out=tmp_path / "run.db")
    # So few worlds give too little evidence either way. Each check lists the trials against it.
    assert {each.name.split()[0] for each in result.checks if each.trials} == {"prose_false_claim"}
    assert f"embedded@{weights.revision()}" in result.reader
    assert "its precision is" in str(result)
