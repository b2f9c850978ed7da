-- The tables that format 5 added, for imported logs.

-- The records that have been imported, so that a second import adds only what is new.
CREATE TABLE log_records (
    key TEXT PRIMARY KEY,
    world TEXT NOT NULL REFERENCES worlds,
    is_latest INTEGER NOT NULL,  -- False once a later record has continued the conversation.
    content TEXT  -- A hash by which such a record finds this one.
) WITHOUT ROWID;
CREATE INDEX log_records_by_content ON log_records (content) WHERE content NOTNULL;
CREATE INDEX log_records_by_world ON log_records (world);

-- The conversations that have a session's id, so that a later import can add to them.
CREATE TABLE log_sessions (
    key TEXT PRIMARY KEY,
    world TEXT NOT NULL REFERENCES worlds,
    time REAL NOT NULL  -- When the stored part began, or 0 if the log does not say.
) WITHOUT ROWID;

-- The records that could not be read, as of the latest import of each file.
CREATE TABLE log_damage (model TEXT NOT NULL, file TEXT NOT NULL, problem TEXT NOT NULL);
CREATE INDEX log_damage_by_file ON log_damage (model, file);
