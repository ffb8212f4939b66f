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
