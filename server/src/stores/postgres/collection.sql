-- The tables of one collection. They are its own, so that its vectors have one length, and its
-- indexes and the planner's statistics hold no other collection.

-- The source repeats the document's, so that an index gives the chunks in their order.
CREATE TABLE {chunks} (
    document bigint NOT NULL,
    position integer NOT NULL,
    source text COLLATE "C" NOT NULL,
    metadata jsonb NOT NULL,
    embedding {vector},
    metadata_text text NOT NULL, -- jsonb would respell numbers
    content text NOT NULL,
    terms tsvector NOT NULL,
    lengths integer[] NOT NULL, -- how many terms of each kind
    PRIMARY KEY (document, position),
    UNIQUE (source, position)
);
-- What a scan reads stays in the row.
ALTER TABLE {chunks} ALTER metadata SET STORAGE MAIN, ALTER embedding SET STORAGE MAIN;
CREATE INDEX ON {chunks} USING gin (metadata);
CREATE INDEX ON {chunks} USING gin (terms);

-- What BM25 needs of the whole collection: see `Counts`.
CREATE TABLE {counts} (key text COLLATE "C" PRIMARY KEY, count bigint NOT NULL);
