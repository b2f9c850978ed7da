-- The tables that format 4 added. A new run creates them after the tables of schema.sql.

-- The kind of each world, which says whose code can load the world.
CREATE TABLE world_kinds (world TEXT PRIMARY KEY REFERENCES worlds, kind TEXT NOT NULL);

-- A random name for this run, so that two runs of one study never share an environment's state.
CREATE TABLE identity AS SELECT lower(hex(randomblob(8))) AS run;

-- Each step of an environment whose calls cannot be repeated. `entry` is null until the step ends.
CREATE TABLE journal (
    trial TEXT NOT NULL REFERENCES trials,
    position INTEGER NOT NULL,
    entry TEXT,
    PRIMARY KEY (trial, position)
);

-- Derived, like `scores`: each world's `Brief` and each trace's `Annotations`, for display.
CREATE TABLE briefs (hash TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE annotations (
    trial TEXT PRIMARY KEY REFERENCES trials,
    brief TEXT NOT NULL REFERENCES briefs,
    json TEXT NOT NULL
);

-- Derived: how a scripted baseline does in the world and condition of a trial.
CREATE TABLE baseline_scores (
    trial TEXT NOT NULL REFERENCES trials,
    model TEXT NOT NULL,
    invalid_reason TEXT,
    outcomes TEXT NOT NULL,
    unknown TEXT NOT NULL,
    PRIMARY KEY (trial, model)
);
