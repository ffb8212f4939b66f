-- A table's image. Its `rows` are empty, unless it was stored as JSON by format 1.
CREATE TABLE filterc.table_pieces (
    document bigint NOT NULL REFERENCES filterc.documents ON DELETE CASCADE,
    position integer NOT NULL,
    piece integer NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (document, position, piece)
);
-- Unpacking would take longer than most queries.
ALTER TABLE filterc.table_pieces ALTER bytes SET STORAGE EXTERNAL;

-- The version of the terms of the collection's chunks.
ALTER TABLE filterc.collections ADD terms integer NOT NULL DEFAULT 1;

-- Readers stand only with the document, so that changing them rewrites no chunk.
DO $$
DECLARE collection bigint;
BEGIN
    FOR collection IN SELECT id FROM filterc.collections LOOP
        EXECUTE format('ALTER TABLE filterc.chunks_%s DROP principals', collection);
    END LOOP;
END $$;
CREATE INDEX ON filterc.documents USING gin (principals);
