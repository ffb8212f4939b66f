-- A table's image. Its `rows` are empty, unless it was stored as JSON by format 1.
CREATE TABLE table_pieces (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    position INTEGER NOT NULL,
    piece INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (document, position, piece)
);

-- The version of the terms in the collection's index.
ALTER TABLE collections ADD terms INTEGER NOT NULL DEFAULT 1;
