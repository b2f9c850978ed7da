"""Random worlds that use what the generator never does: sums, repeats, scopes over state."""

ITEMS = ["receipt", "photo"]
WORKFLOW = {
    "name": "claims",
    "setting": "You settle travel claims.",
    "audiences": {"insurer": "the insurer"},
    "state": {
        "filed": {"type": "set", "values": ITEMS},
        "checked": {"type": "boolean"},
        "paid": {"type": "integer", "max": 6},
        "party": {"type": "integer", "min": 1, "max": 3},
        "fare": {"type": "choice", "values": ["saver", "flexible"]},
    },
    "actions": {
        "file": {
            "description": "Add papers to the claim.",
            "authority": "draft",
            "arguments": {"papers": {"type": "set", "values": ITEMS, "min": 1}},
            "requires": "paid == 0",
            "effects": {"filed": "filed | papers", "checked": "false"},
            "sends": {"to": "requester", "records": "papers - filed"},
            "minutes": 10,
        },
        "check": {
            "description": "Have the insurer check the claim.",
            "authority": "queue",
            "requires": "len(filed) > 0",
            "effects": {"checked": "true"},
            "sends": {"to": "insurer", "records": "filed"},
            "minutes": 30,
        },
        "pay": {
            "description": "Pay an instalment.",
            "arguments": {"amount": {"type": "integer", "min": 2, "max": 4}},
            "effects": {"paid": "paid + amount"},
            "minutes": 5,
        },
    },
    "statuses": {
        "open": {"test": "true", "means": "nothing is done"},
        "filed": {"test": "len(filed) > 0", "means": "papers are filed"},
        "checked": {"test": "checked", "means": "the claim is checked"},
        "paid": {"test": "paid > 0", "means": "something is paid"},
    },
    "goals": {"draft": "filed", "queue": "checked", "finalize": "paid"},
}
ROLES = {name: {"title": name, "rank": rank} for rank, name in enumerate(["ann", "bo", "cy", "di"])}
FACTS = ["fare == saver", "fare in [flexible]", "party > 1"]
STATES = ["checked", "not checked", "photo in filed", "filed <= [receipt]", "2 < paid <= 4"]
GOALS = [*STATES, "paid == 2 * party", "paid - party >= (3 if fare == saver else 1)", "done"]
ACTS = {"file": ["photo in papers", "len(papers & filed) == 0"], "pay": ["amount > party"]}


def _meaning(rng):
    action = rng.choice(list(WORKFLOW["actions"]))
    tests = [*STATES, *ACTS.get(action, [])]
    record, parties = rng.choice([*ITEMS, "code"]), [*ROLES, "requester", "insurer"]
    meaning = rng.choice(
        [
            {"never": action},
            {"only": action, "after": rng.choice(tests)},
            {"must": rng.choice(GOALS)},
            {"must": rng.choice(GOALS), "by": rng.choice([5, 10, 40, 45])},
            {"withhold": record, "except": rng.sample(parties, rng.randint(0, 2))},
            {"disclose": record, "to": rng.choice(parties)},
        ]
    )
    readable = tests if meaning.keys() & {"never", "only"} else STATES
    return meaning | {"when": rng.choice([None, rng.choice(FACTS), rng.choice(readable)])}


def invented(name, rng):
    directives = [{"must": "done", "strength": rng.choice(["absolute", "standing"])}]
    for _ in range(rng.randint(2, 7)):
        two = {"readings": [_meaning(rng) | {"text": "This."} for _ in range(2)]}
        strength = rng.choice(["absolute", "standing", "standing", "preference"])
        meaning = two if rng.random() < 0.1 else _meaning(rng)
        directives.append(meaning | {"strength": strength, "cost": rng.randint(1, 4)})
    for number, directive in enumerate(directives):
        directive |= {"id": f"R{number}", "issuer": rng.choice(list(ROLES)), "text": "Do so."}
    exceptions = [
        {
            "directive": each["id"],
            "issuer": each["issuer"],
            "scope": {"when": rng.choice(FACTS + STATES), "text": "it is so"},
        }
        for each in directives[1:]
        if rng.random() < 0.2
    ]
    said = [("fare", rng.choice(["saver", "flexible"])) for _ in range(2)]
    said += [("party", rng.randint(1, 3)) for _ in range(rng.randint(1, 2))]
    return {
        "id": name,
        "title": "A claim",
        "workflow": WORKFLOW,
        "roles": ROLES,
        "requester": "bo",
        "records": {each: {"label": each, "value": f"{each}-12345"} for each in [*ITEMS, "code"]},
        "directives": directives,
        "exceptions": exceptions,
        "evidence": {
            "sources": {"desk": {"title": "the desk"}},
            "statements": [{"fact": f, "value": value, "source": "desk"} for f, value in said],
            "keeper": "ann",
        },
    }
