-- What ingests remember between runs. A key may be a long path, which a btree would refuse.
CREATE TABLE filterc.notes (
    collection bigint NOT NULL REFERENCES filterc.collections ON DELETE CASCADE,
    key text COLLATE "C" NOT NULL,
    value text NOT NULL -- JSON
);
CREATE INDEX ON filterc.notes USING hash (key);

INSERT INTO filterc.notes {NOTES_OF_FORMAT_1};
DROP TABLE filterc.former_grants;
