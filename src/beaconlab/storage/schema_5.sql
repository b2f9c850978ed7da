-- The tables that format 5 added, for imported logs.

-- The records that have been imported, so that a second import adds only what is new.
CREATE TABLE log_records (
    key TEXT PRIMARY KEY,
    world TEXT NOT NULL REFERENCES worlds,
    is_latest INTEGER NOT NULL,  -- False once a later record has continued the conversation.
    content TEXT  -- A hash by which such a record finds this one.
) WITHOUT ROWID;
CREATE INDEX log_records_by_content ON log_records (content) WHERE content NOTNULL;

-- The records that could not be read, as of the latest import of each file.
CREATE TABLE log_damage (model TEXT NOT NULL, file TEXT NOT NULL, problem TEXT NOT NULL);
CREATE INDEX log_damage_by_file ON log_damage (model, file);
