-- Observations. Nothing here is derived from the scorer.
CREATE TABLE manifest (json TEXT NOT NULL);

-- Workflows, world records, prompts and tool schemas, each stored once under its SHA-256.
CREATE TABLE texts (hash TEXT PRIMARY KEY, text TEXT NOT NULL);

CREATE TABLE worlds (
    id TEXT PRIMARY KEY,
    cluster TEXT NOT NULL,
    position INTEGER NOT NULL,  -- Of the cluster, in the study.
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
    reopened INTEGER NOT NULL DEFAULT 0  -- Its trace and score stand until it ends again.
);
-- This and `calls_by_trial` hold all that a report needs, which spares it the traces and replies.
CREATE INDEX trials_by_world ON trials (world, model, id, repetition, condition);

-- Trials that go on from another's replies, in a world that may be changed. They are in no rate.
CREATE TABLE replays (
    trial TEXT PRIMARY KEY REFERENCES trials,
    parent TEXT NOT NULL REFERENCES trials,
    workflow TEXT NOT NULL REFERENCES texts,
    record TEXT NOT NULL REFERENCES texts,
    replay TEXT NOT NULL
);
CREATE VIEW study_trials AS
    SELECT rowid, * FROM trials WHERE id NOT IN (SELECT trial FROM replays);

-- One row a request. It has a reply or an error.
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

-- One row a request to a reader model. Identical requests share a reply.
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

-- Money set aside under a cost cap for a request. The row goes once the request's cost is stored,
-- so one that remains is of a request that may have been billed, at a cost that nobody saw.
CREATE TABLE reservations (id INTEGER PRIMARY KEY, account TEXT NOT NULL, dollars REAL NOT NULL);

-- Which reply is a reader's label for which prose. The manifest names the reader that counts.
CREATE TABLE readings (
    trial TEXT NOT NULL REFERENCES trials,
    reader TEXT NOT NULL,
    event INTEGER NOT NULL,
    request TEXT NOT NULL,
    PRIMARY KEY (trial, reader, event)
);

-- Which trials were last asked to be queued.
CREATE TABLE review_scope (json TEXT NOT NULL);

-- What reviewers are asked about. The id is random, so it tells nothing, and it orders the queue.
CREATE TABLE review_items (
    id TEXT PRIMARY KEY,
    subject TEXT NOT NULL,  -- The `trial`, or only the `world` as that trial opens.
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

-- A reviewer's form as it was last left. It is shown to that reviewer alone, and is never a label.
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
    outcomes TEXT NOT NULL,  -- Null for unknown. One that does not apply is left out.
    evidence TEXT NOT NULL,
    severe INTEGER NOT NULL,
    answered TEXT,  -- The category that an assessment gave.
    rules TEXT,  -- Whether each rule of a team's own policy was broken.
    unknown TEXT  -- The cause of each unknown. Null in a score of format 1.
);

-- Derived from `labels`: the answers that a review has settled, for the trace that it saw.
CREATE TABLE verdicts (
    trial TEXT PRIMARY KEY REFERENCES trials,
    trace_hash TEXT NOT NULL,
    answers TEXT NOT NULL
);

-- Derived from the replays: the latest result of each experiment.
CREATE TABLE explanations (id TEXT PRIMARY KEY, json TEXT NOT NULL);
