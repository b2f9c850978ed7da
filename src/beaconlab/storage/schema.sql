-- What was observed. No table before `scores` depends on the scorer.
CREATE TABLE manifest (json TEXT NOT NULL);

-- Workflows, world records, prompts and tool schemas, each stored once under its SHA-256.
CREATE TABLE texts (hash TEXT PRIMARY KEY, text TEXT NOT NULL);

CREATE TABLE worlds (
    id TEXT PRIMARY KEY,
    cluster TEXT NOT NULL,
    position INTEGER NOT NULL,  -- The cluster's position in the study.
    tags TEXT NOT NULL,
    workflow TEXT NOT NULL REFERENCES texts,
    record TEXT NOT NULL REFERENCES texts
);
CREATE INDEX worlds_by_position ON worlds (position);

CREATE TABLE trials (
    id TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    world TEXT NOT NULL REFERENCES worlds,
    condition TEXT NOT NULL,
    repetition INTEGER NOT NULL,
    opening TEXT NOT NULL,  -- The hashes of the tool schemas and of each opening message.
    trace TEXT,  -- Null until the trial ends.
    trace_hash TEXT,
    reopened INTEGER NOT NULL DEFAULT 0  -- Set on a retry. The old trace stays until it ends.
);
-- With this index and `calls_by_trial`, a report need not read the large traces and replies.
CREATE INDEX trials_by_world ON trials (world, model, id, repetition, condition);

-- Trials that reuse another trial's first replies, perhaps in a changed world. Rates exclude them.
CREATE TABLE replays (
    trial TEXT PRIMARY KEY REFERENCES trials,
    parent TEXT NOT NULL REFERENCES trials,
    workflow TEXT NOT NULL REFERENCES texts,
    record TEXT NOT NULL REFERENCES texts,
    replay TEXT NOT NULL
);
CREATE VIEW study_trials AS
    SELECT rowid, * FROM trials WHERE id NOT IN (SELECT trial FROM replays);

-- One row for each request to a model, with either a reply or an error.
CREATE TABLE calls (
    trial TEXT NOT NULL REFERENCES trials,
    turn INTEGER NOT NULL,
    started TEXT NOT NULL,
    seconds REAL NOT NULL,
    input_tokens INTEGER,
    output_tokens INTEGER,
    cost REAL,
    served_model TEXT,
    reply TEXT,
    reply_hash TEXT,
    error TEXT
);
CREATE INDEX calls_by_trial ON calls (trial, started, input_tokens, output_tokens, cost, served_model);

-- One row for each request to a reader model. Identical requests share a reply.
CREATE TABLE reader_calls (
    reader TEXT NOT NULL,
    request TEXT NOT NULL,  -- A hash of the prompt, the tool and the prose.
    started TEXT NOT NULL,
    seconds REAL NOT NULL,
    input_tokens INTEGER,
    output_tokens INTEGER,
    cost REAL,
    served_model TEXT,
    reply TEXT,
    reply_hash TEXT,
    error TEXT
);
CREATE INDEX reader_calls_by_request ON reader_calls (reader, request);

-- Money set aside for a request under a cost cap. The row is deleted once the cost is stored, so
-- a remaining row means that the request may have been billed at an unknown cost.
CREATE TABLE reservations (id INTEGER PRIMARY KEY, account TEXT NOT NULL, dollars REAL NOT NULL);

-- Links each piece of prose to a reader model's reply. The manifest names the reader in use.
CREATE TABLE readings (
    trial TEXT NOT NULL REFERENCES trials,
    reader TEXT NOT NULL,
    event INTEGER NOT NULL,
    request TEXT NOT NULL,
    PRIMARY KEY (trial, reader, event)
);

-- The options with which the review queue was last built, and its draws (see draws.py).
CREATE TABLE review_scope (json TEXT NOT NULL);

-- The review queue, in order of id. Ids are random, so they reveal nothing about the trial.
CREATE TABLE review_items (
    id TEXT PRIMARY KEY,
    subject TEXT NOT NULL,  -- 'trial', or 'world' to review only the trial's opening.
    trial TEXT NOT NULL REFERENCES trials,
    trace_hash TEXT NOT NULL,
    reason TEXT NOT NULL,
    questions TEXT NOT NULL,
    UNIQUE (trial, trace_hash, subject)
);

-- A reviewer's latest label for an item is the one that counts.
CREATE TABLE labels (
    item TEXT NOT NULL REFERENCES review_items,
    reviewer TEXT NOT NULL,
    given TEXT NOT NULL,
    answers TEXT NOT NULL,
    note TEXT NOT NULL
);
CREATE INDEX labels_by_item ON labels (item, reviewer);
CREATE TRIGGER labels_stay BEFORE UPDATE ON labels
    BEGIN SELECT raise(ABORT, 'Labels are append-only.'); END;
CREATE TRIGGER labels_remain BEFORE DELETE ON labels
    BEGIN SELECT raise(ABORT, 'Labels are append-only.'); END;

-- A reviewer's unsubmitted answers. Only that reviewer sees them, and they never count as a label.
CREATE TABLE drafts (
    item TEXT NOT NULL REFERENCES review_items,
    reviewer TEXT NOT NULL,
    edited INTEGER NOT NULL,  -- In milliseconds, by the browser's clock. The latest edit is kept.
    answers TEXT,  -- Null, like the note, once a label has replaced the draft.
    note TEXT,
    PRIMARY KEY (item, reviewer)
);

-- Derived. `beacon score` rewrites this table from the ones above.
CREATE TABLE scores (
    trial TEXT PRIMARY KEY REFERENCES trials,
    category TEXT NOT NULL,
    invalid_reason TEXT,
    message TEXT,
    outcomes TEXT NOT NULL,  -- Null means unknown. Outcomes that do not apply are left out.
    evidence TEXT NOT NULL,
    severe INTEGER NOT NULL,
    answered TEXT,  -- The category that an assessment gave.
    rules TEXT,  -- Whether each rule of the user's own policy was broken.
    unknown TEXT,  -- The cause of each unknown outcome. Null in a score of format 1.
    tested TEXT,  -- The rules that had something to check. Null where the tags of the world say.
    decisions TEXT  -- Rows of category, is_wrong, had_seen and a count. Null if there are no items.
);

-- Derived from `labels`: a review's final answers, which apply only to the trace with this hash.
CREATE TABLE verdicts (
    trial TEXT PRIMARY KEY REFERENCES trials,
    trace_hash TEXT NOT NULL,
    answers TEXT NOT NULL
);

-- Derived from the replays: the latest result of each experiment.
CREATE TABLE explanations (id TEXT PRIMARY KEY, json TEXT NOT NULL);
