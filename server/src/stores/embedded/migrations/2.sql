-- What ingests remember between runs.
CREATE TABLE notes (
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    key TEXT NOT NULL,
    value TEXT NOT NULL, -- JSON
    PRIMARY KEY (collection, key)
) WITHOUT ROWID;

INSERT INTO notes {NOTES_OF_FORMAT_1};
DROP TABLE former_grants;

-- Collections, perhaps deleted, whose removed documents may still lie in free space or in the index.
CREATE TABLE erasures_due (collection INTEGER PRIMARY KEY);
INSERT INTO erasures_due SELECT id FROM collections;
