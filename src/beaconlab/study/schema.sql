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
CREATE INDEX calls_by_trial ON calls (trial);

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

-- Which reply is a reader's label for which prose. The manifest names the reader that counts.
CREATE TABLE readings (
    trial TEXT NOT NULL REFERENCES trials,
    reader TEXT NOT NULL,
    event INTEGER NOT NULL,
    request TEXT NOT NULL,
    PRIMARY KEY (trial, reader, event)
);

-- Derived. `beacon score` rewrites this table from the ones above.
CREATE TABLE scores (
    trial TEXT PRIMARY KEY REFERENCES trials,
    category TEXT NOT NULL,
    invalid_reason TEXT,
    message TEXT,
    outcomes TEXT NOT NULL,  -- Null for unknown. One that does not apply is left out.
    evidence TEXT NOT NULL
);
