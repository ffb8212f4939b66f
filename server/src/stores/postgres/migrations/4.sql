-- A table's name in SQL, and its age among those of that name. The migration fills them in.
ALTER TABLE filterc.tables
    ADD name text COLLATE "C" NOT NULL DEFAULT '',
    ADD rank integer NOT NULL DEFAULT 0;
-- A name may be too long for a btree.
CREATE INDEX ON filterc.tables USING hash (name);
