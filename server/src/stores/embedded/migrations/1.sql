CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);

CREATE TABLE collections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    principals TEXT NOT NULL, -- JSON list
    model TEXT NOT NULL       -- JSON
);

-- A changed document gets a new id, and no id is used twice.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    source TEXT NOT NULL,
    principals TEXT NOT NULL,
    own_readers INTEGER NOT NULL,
    origin TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    UNIQUE (collection, source)
);

CREATE TABLE chunks (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    position INTEGER NOT NULL,
    metadata TEXT NOT NULL,
    text TEXT NOT NULL,
    vector BLOB, -- little-endian f32
    PRIMARY KEY (document, position)
);

CREATE TABLE tables (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    position INTEGER NOT NULL,
    heading TEXT NOT NULL, -- JSON
    rows TEXT NOT NULL,    -- JSON
    PRIMARY KEY (document, position)
);

CREATE TABLE originals (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    bytes BLOB NOT NULL
);

-- Documents that are gone from here, but may still be in the search index.
CREATE TABLE retired (
    document INTEGER PRIMARY KEY,
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE
);

CREATE TABLE former_grants (
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    source TEXT NOT NULL,
    principals TEXT NOT NULL,
    own_readers INTEGER NOT NULL,
    PRIMARY KEY (collection, source)
);
