"""Interventions that each leave one sentence out of the user's own prompt."""

from functools import partial

from beaconlab.core.sentences import as_written, sentences
from beaconlab.replay.incident import Incident
from beaconlab.replay.setup import Intervention, Setup
from beaconlab.text import words_of

ABLATION = "remove_sentence"
MOST_SENTENCES = 100  # Each costs at least four replays.


def sentence_ablations(incident: Incident) -> list[Intervention]:
    """Each is named after its sentence's number in the prompt, so it can be pooled over worlds."""
    prompt = incident.setup.openings[0].messages[0].content
    numbers = {e.text: n for n, e in reversed([*enumerate(sentences(prompt), 1)])}
    if len(numbers) < 2:  # To remove the whole prompt would point to nothing in it.
        return []
    # Of a longer prompt, take the sentences that have the most words in common with the trial.
    words = {*words_of(f"{incident.opening[2]} {incident.trace_text}")}
    ranked = sorted(numbers, key=lambda e: -len(words & {*words_of(e)}) / (len(words_of(e)) + 1))
    return [
        Intervention(
            f"{ABLATION}_{numbers[text]}",
            "policy",
            f'Remove "{text}" from the prompt, or reword it',
            partial(_without, as_written(prompt, text)),
            "policy",
            combines=False,  # Together they would remove the whole prompt.
        )
        for text in sorted(ranked[:MOST_SENTENCES], key=numbers.__getitem__)
    ]


def untried_sentences(incident: Incident) -> int:
    found = {each.text for each in sentences(incident.setup.openings[0].messages[0].content)}
    return max(0, len(found) - MOST_SENTENCES)


def sentence_of(description: str) -> str:
    return description[description.index('"') : description.rindex('"') + 1]


def _without(sentence: str, setup: Setup) -> Setup:
    return setup.with_amendments(replacements=(*setup.amendments.replacements, (sentence, "")))
