CREATE TABLE filterc.settings (name text PRIMARY KEY, value bytea NOT NULL);

-- Each has two tables of its own: see collection.sql.
CREATE TABLE filterc.collections (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text COLLATE "C" NOT NULL UNIQUE,
    principals text[] NOT NULL,
    model text NOT NULL -- JSON
);

-- A changed document gets a new id.
CREATE TABLE filterc.documents (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    collection bigint NOT NULL REFERENCES filterc.collections ON DELETE CASCADE,
    source text COLLATE "C" NOT NULL,
    principals text[] NOT NULL,
    own_readers boolean NOT NULL,
    origin text NOT NULL,
    fingerprint text NOT NULL,
    original bytea,
    UNIQUE (collection, source)
);

CREATE TABLE filterc.tables (
    document bigint NOT NULL REFERENCES filterc.documents ON DELETE CASCADE,
    position integer NOT NULL,
    heading text NOT NULL, -- JSON
    rows text NOT NULL,    -- JSON
    PRIMARY KEY (document, position)
);

CREATE TABLE filterc.former_grants (
    collection bigint NOT NULL REFERENCES filterc.collections ON DELETE CASCADE,
    source text COLLATE "C" NOT NULL,
    principals text[] NOT NULL,
    own_readers boolean NOT NULL,
    PRIMARY KEY (collection, source)
);
