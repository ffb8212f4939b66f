-- A table's name in SQL, and its age among those of that name. The migration fills them in.
ALTER TABLE tables ADD name TEXT NOT NULL DEFAULT '';
ALTER TABLE tables ADD rank INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tables_by_name ON tables (name);
