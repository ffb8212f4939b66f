SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA filterc;
CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE filterc.chunks_1 (
    document bigint NOT NULL,
    "position" integer NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    principals text[] NOT NULL,
    metadata jsonb NOT NULL,
    embedding public.vector,
    metadata_text text NOT NULL,
    content text NOT NULL,
    terms tsvector NOT NULL,
    lengths integer[] NOT NULL
);
ALTER TABLE ONLY filterc.chunks_1 ALTER COLUMN metadata SET STORAGE MAIN;
ALTER TABLE ONLY filterc.chunks_1 ALTER COLUMN embedding SET STORAGE MAIN;
CREATE TABLE filterc.chunks_2 (
    document bigint NOT NULL,
    "position" integer NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    principals text[] NOT NULL,
    metadata jsonb NOT NULL,
    embedding public.vector(2),
    metadata_text text NOT NULL,
    content text NOT NULL,
    terms tsvector NOT NULL,
    lengths integer[] NOT NULL
);
ALTER TABLE ONLY filterc.chunks_2 ALTER COLUMN metadata SET STORAGE MAIN;
ALTER TABLE ONLY filterc.chunks_2 ALTER COLUMN embedding SET STORAGE MAIN;
CREATE TABLE filterc.collections (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    principals text[] NOT NULL,
    model text NOT NULL
);
ALTER TABLE filterc.collections ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME filterc.collections_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE filterc.counts_1 (
    key text NOT NULL COLLATE pg_catalog."C",
    count bigint NOT NULL
);
CREATE TABLE filterc.counts_2 (
    key text NOT NULL COLLATE pg_catalog."C",
    count bigint NOT NULL
);
CREATE TABLE filterc.documents (
    id bigint NOT NULL,
    collection bigint NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    principals text[] NOT NULL,
    own_readers boolean NOT NULL,
    origin text NOT NULL,
    fingerprint text NOT NULL,
    original bytea
);
ALTER TABLE filterc.documents ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME filterc.documents_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE filterc.former_grants (
    collection bigint NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    principals text[] NOT NULL,
    own_readers boolean NOT NULL
);
CREATE TABLE filterc.migrations (
    version integer NOT NULL,
    applied timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE filterc.settings (
    name text NOT NULL,
    value bytea NOT NULL
);
CREATE TABLE filterc.tables (
    document bigint NOT NULL,
    "position" integer NOT NULL,
    heading text NOT NULL,
    rows text NOT NULL
);
INSERT INTO filterc.chunks_1 VALUES (1, 0, 'hr/gehalt.txt', '{group:hr,user:chef}', '{"team": "hr", "year": 2026, "title": "gehalt", "source": "hr/gehalt.txt", "last_modified": "2026-01-01T00:00:00Z"}', NULL, '{"last_modified":"2026-01-01T00:00:00Z","source":"hr/gehalt.txt","team":"hr","title":"gehalt","year":2026}', 'Das Gehaltsband reicht bis 90.000 Euro.', '''d000'':1 ''d90'':1 ''deuro'':1 ''dgehalt'':1 ''dgehaltsband'':1 ''dreicht'':1 ''e000'':1 ''e90'':1 ''eeuro'':1 ''egehalt'':1 ''egehaltsband'':1 ''ereicht'':1 ''galts'':1 ''gband'':1 ''gehal'':1,2 ''geich'':1 ''geuro'':1 ''ggeha'':1,2 ''ghalt'':1,2 ''gicht'':1 ''gltsb'':1 ''greic'':1 ''gsban'':1 ''gtsba'':1 ''x000'':6 ''x90'':5 ''xbis'':4 ''xdas'':1 ''xeuro'':7 ''xgehalt'':8 ''xgehaltsband'':2 ''xreicht'':3', '{6,6,8,15}');
INSERT INTO filterc.chunks_1 VALUES (2, 0, 'hr/gesperrt.txt', '{}', '{"title": "gesperrt", "source": "hr/gesperrt.txt", "last_modified": "2026-01-01T00:00:00Z"}', NULL, '{"last_modified":"2026-01-01T00:00:00Z","source":"hr/gesperrt.txt","title":"gesperrt"}', 'Eine Abmahnung, die niemand liest.', '''dabmahn'':1 ''dgesperrt'':1 ''dliest'':1 ''dniemand'':1 ''eabmahnung'':1 ''egesperrt'':1 ''eliest'':1 ''eniemand'':1 ''gabma'':1 ''gahnu'':1 ''gbmah'':1 ''geman'':1 ''gerrt'':1 ''gespe'':1 ''ggesp'':1 ''ghnun'':1 ''giema'':1 ''giest'':1 ''glies'':1 ''gmahn'':1 ''gmand'':1 ''gniem'':1 ''gnung'':1 ''gperr'':1 ''gsper'':1 ''xabmahnung'':2 ''xdie'':3 ''xeine'':1 ''xgesperrt'':6 ''xliest'':5 ''xniemand'':4', '{4,4,6,17}');
INSERT INTO filterc.chunks_1 VALUES (5, 0, 'it/vpn.txt', '{everyone}', '{"title": "vpn", "source": "it/vpn.txt", "last_modified": "2026-01-01T00:00:00Z"}', NULL, '{"last_modified":"2026-01-01T00:00:00Z","source":"it/vpn.txt","title":"vpn"}', 'Das VPN braucht ein Zertifikat.', '''dbraucht'':1 ''dvpn'':1,2 ''dzertifikat'':1 ''ebraucht'':1 ''evpn'':1,2 ''ezertifikat'':1 ''gauch'':1 ''gbrau'':1 ''gerti'':1 ''gfika'':1 ''gifik'':1 ''gikat'':1 ''grauc'':1 ''grtif'':1 ''gtifi'':1 ''gucht'':1 ''gzert'':1 ''xbraucht'':3 ''xdas'':1 ''xein'':4 ''xvpn'':2,6 ''xzertifikat'':5', '{4,4,6,11}');
INSERT INTO filterc.chunks_1 VALUES (6, 0, 'urlaub.md', '{group:staff}', '{"title": "Urlaub", "source": "urlaub.md", "last_modified": "2026-01-01T00:00:00Z"}', NULL, '{"last_modified":"2026-01-01T00:00:00Z","source":"urlaub.md","title":"Urlaub"}', '# Urlaub
Dreißig Tage Urlaub im Jahr.', '''ddreissig'':1 ''djahr'':1 ''dtag'':1 ''durlaub'':1,2 ''edreißig'':1 ''ejahr'':1 ''etage'':1 ''eurlaub'':1,2 ''gdrei'':1 ''geiss'':1 ''gissi'':1 ''gjahr'':1 ''glaub'':1,2 ''greis'':1 ''grlau'':1,2 ''gssig'':1 ''gtage'':1 ''gurla'':1,2 ''xdreißig'':2 ''xim'':5 ''xjahr'':6 ''xtage'':3 ''xurlaub'':1,4', '{5,5,6,13}');
INSERT INTO filterc.chunks_2 VALUES (7, 1, 'faq', '{everyone}', '{"n": 2.5, "source": "faq"}', '[0.0033222407,0.99999446]', '{"n":2.5,"source":"faq"}', 'bbb Antwort zwei', '''dantwort'':1 ''dbbb'':1 ''dzwei'':1 ''eantwort'':1 ''ebbb'':1 ''ezwei'':1 ''gantw'':1 ''gntwo'':1 ''gtwor'':1 ''gwort'':1 ''gzwei'':1 ''xantwort'':2 ''xbbb'':1 ''xzwei'':3', '{3,3,3,5}');
INSERT INTO filterc.chunks_2 VALUES (7, 0, 'faq', '{everyone}', '{"n": 1, "tags": ["x", "y"], "source": "faq"}', '[0.99999446,0.0033222407]', '{"n":1,"source":"faq","tags":["x","y"]}', 'aaa Antwort eins', '''daaa'':1 ''dantwort'':1 ''dein'':1 ''eaaa'':1 ''eantwort'':1 ''eein'':1 ''gantw'':1 ''geins'':1 ''gntwo'':1 ''gtwor'':1 ''gwort'':1 ''xaaa'':1 ''xantwort'':2 ''xeins'':3', '{3,3,3,5}');
INSERT INTO filterc.chunks_2 VALUES (8, 0, 'notiz', '{group:hr}', '{"n": 10, "source": "notiz"}', '[0.70710677,0.70710677]', '{"n":10,"source":"notiz"}', 'abab Notiz', '''dabab'':1 ''dnotiz'':1 ''eabab'':1 ''enotiz'':1 ''gabab'':1 ''gnoti'':1 ''gotiz'':1 ''xabab'':1 ''xnotiz'':2', '{2,2,2,3}');
INSERT INTO filterc.collections OVERRIDING SYSTEM VALUE VALUES (1, 'share', '{group:hr,group:staff,user:chef}', 'null');
INSERT INTO filterc.collections OVERRIDING SYSTEM VALUE VALUES (2, 'vectors', '{everyone}', '{"kind":"endpoint","url":"http://127.0.0.1:8099","name":"m","dimensions":2}');
INSERT INTO filterc.counts_1 VALUES ('gdrei', 1);
INSERT INTO filterc.counts_1 VALUES ('eeuro', 1);
INSERT INTO filterc.counts_1 VALUES ('ghalt', 1);
INSERT INTO filterc.counts_1 VALUES ('dzertifikat', 1);
INSERT INTO filterc.counts_1 VALUES ('egehalt', 1);
INSERT INTO filterc.counts_1 VALUES ('egehaltsband', 1);
INSERT INTO filterc.counts_1 VALUES ('gehal', 1);
INSERT INTO filterc.counts_1 VALUES ('gtifi', 1);
INSERT INTO filterc.counts_1 VALUES ('gssig', 1);
INSERT INTO filterc.counts_1 VALUES ('xgesperrt', 1);
INSERT INTO filterc.counts_1 VALUES ('e000', 1);
INSERT INTO filterc.counts_1 VALUES ('geuro', 1);
INSERT INTO filterc.counts_1 VALUES ('geman', 1);
INSERT INTO filterc.counts_1 VALUES ('gsban', 1);
INSERT INTO filterc.counts_1 VALUES ('eliest', 1);
INSERT INTO filterc.counts_1 VALUES ('djahr', 1);
INSERT INTO filterc.counts_1 VALUES ('dbraucht', 1);
INSERT INTO filterc.counts_1 VALUES ('xvpn', 1);
INSERT INTO filterc.counts_1 VALUES ('gbrau', 1);
INSERT INTO filterc.counts_1 VALUES ('egesperrt', 1);
INSERT INTO filterc.counts_1 VALUES ('xgehaltsband', 1);
INSERT INTO filterc.counts_1 VALUES ('d000', 1);
INSERT INTO filterc.counts_1 VALUES ('dgehalt', 1);
INSERT INTO filterc.counts_1 VALUES ('xbis', 1);
INSERT INTO filterc.counts_1 VALUES ('etage', 1);
INSERT INTO filterc.counts_1 VALUES ('gband', 1);
INSERT INTO filterc.counts_1 VALUES ('dvpn', 1);
INSERT INTO filterc.counts_1 VALUES ('gniem', 1);
INSERT INTO filterc.counts_1 VALUES ('gespe', 1);
INSERT INTO filterc.counts_1 VALUES ('ghnun', 1);
INSERT INTO filterc.counts_1 VALUES ('xreicht', 1);
INSERT INTO filterc.counts_1 VALUES ('giest', 1);
INSERT INTO filterc.counts_1 VALUES ('gicht', 1);
INSERT INTO filterc.counts_1 VALUES ('greis', 1);
INSERT INTO filterc.counts_1 VALUES ('ereicht', 1);
INSERT INTO filterc.counts_1 VALUES ('galts', 1);
INSERT INTO filterc.counts_1 VALUES ('gurla', 1);
INSERT INTO filterc.counts_1 VALUES ('xzertifikat', 1);
INSERT INTO filterc.counts_1 VALUES ('gucht', 1);
INSERT INTO filterc.counts_1 VALUES ('dliest', 1);
INSERT INTO filterc.counts_1 VALUES ('dtag', 1);
INSERT INTO filterc.counts_1 VALUES ('eurlaub', 1);
INSERT INTO filterc.counts_1 VALUES ('ezertifikat', 1);
INSERT INTO filterc.counts_1 VALUES ('evpn', 1);
INSERT INTO filterc.counts_1 VALUES ('deuro', 1);
INSERT INTO filterc.counts_1 VALUES ('xliest', 1);
INSERT INTO filterc.counts_1 VALUES ('dreicht', 1);
INSERT INTO filterc.counts_1 VALUES ('gifik', 1);
INSERT INTO filterc.counts_1 VALUES ('gikat', 1);
INSERT INTO filterc.counts_1 VALUES ('xniemand', 1);
INSERT INTO filterc.counts_1 VALUES ('ejahr', 1);
INSERT INTO filterc.counts_1 VALUES ('gjahr', 1);
INSERT INTO filterc.counts_1 VALUES ('glaub', 1);
INSERT INTO filterc.counts_1 VALUES ('durlaub', 1);
INSERT INTO filterc.counts_1 VALUES ('gerrt', 1);
INSERT INTO filterc.counts_1 VALUES ('gzert', 1);
INSERT INTO filterc.counts_1 VALUES ('gmand', 1);
INSERT INTO filterc.counts_1 VALUES ('eabmahnung', 1);
INSERT INTO filterc.counts_1 VALUES ('dgesperrt', 1);
INSERT INTO filterc.counts_1 VALUES ('xbraucht', 1);
INSERT INTO filterc.counts_1 VALUES ('grtif', 1);
INSERT INTO filterc.counts_1 VALUES ('ddreissig', 1);
INSERT INTO filterc.counts_1 VALUES ('giema', 1);
INSERT INTO filterc.counts_1 VALUES ('geich', 1);
INSERT INTO filterc.counts_1 VALUES ('gfika', 1);
INSERT INTO filterc.counts_1 VALUES ('grauc', 1);
INSERT INTO filterc.counts_1 VALUES ('xgehalt', 1);
INSERT INTO filterc.counts_1 VALUES ('gperr', 1);
INSERT INTO filterc.counts_1 VALUES ('gltsb', 1);
INSERT INTO filterc.counts_1 VALUES ('xdas', 2);
INSERT INTO filterc.counts_1 VALUES ('dniemand', 1);
INSERT INTO filterc.counts_1 VALUES ('grlau', 1);
INSERT INTO filterc.counts_1 VALUES ('dgehaltsband', 1);
INSERT INTO filterc.counts_1 VALUES ('gahnu', 1);
INSERT INTO filterc.counts_1 VALUES ('xeine', 1);
INSERT INTO filterc.counts_1 VALUES ('greic', 1);
INSERT INTO filterc.counts_1 VALUES ('xdie', 1);
INSERT INTO filterc.counts_1 VALUES ('glies', 1);
INSERT INTO filterc.counts_1 VALUES ('edreißig', 1);
INSERT INTO filterc.counts_1 VALUES ('x000', 1);
INSERT INTO filterc.counts_1 VALUES ('gauch', 1);
INSERT INTO filterc.counts_1 VALUES ('x90', 1);
INSERT INTO filterc.counts_1 VALUES ('xjahr', 1);
INSERT INTO filterc.counts_1 VALUES ('d90', 1);
INSERT INTO filterc.counts_1 VALUES ('gmahn', 1);
INSERT INTO filterc.counts_1 VALUES ('gtage', 1);
INSERT INTO filterc.counts_1 VALUES ('gissi', 1);
INSERT INTO filterc.counts_1 VALUES ('xdreißig', 1);
INSERT INTO filterc.counts_1 VALUES ('xim', 1);
INSERT INTO filterc.counts_1 VALUES ('ggeha', 1);
INSERT INTO filterc.counts_1 VALUES ('gtsba', 1);
INSERT INTO filterc.counts_1 VALUES ('gabma', 1);
INSERT INTO filterc.counts_1 VALUES ('e90', 1);
INSERT INTO filterc.counts_1 VALUES ('xtage', 1);
INSERT INTO filterc.counts_1 VALUES ('eniemand', 1);
INSERT INTO filterc.counts_1 VALUES ('gnung', 1);
INSERT INTO filterc.counts_1 VALUES ('geiss', 1);
INSERT INTO filterc.counts_1 VALUES ('ggesp', 1);
INSERT INTO filterc.counts_1 VALUES ('xabmahnung', 1);
INSERT INTO filterc.counts_1 VALUES ('gerti', 1);
INSERT INTO filterc.counts_1 VALUES ('gbmah', 1);
INSERT INTO filterc.counts_1 VALUES ('gsper', 1);
INSERT INTO filterc.counts_1 VALUES ('xurlaub', 1);
INSERT INTO filterc.counts_1 VALUES ('ebraucht', 1);
INSERT INTO filterc.counts_1 VALUES ('xeuro', 1);
INSERT INTO filterc.counts_1 VALUES ('dabmahn', 1);
INSERT INTO filterc.counts_1 VALUES ('x', 26);
INSERT INTO filterc.counts_1 VALUES ('xein', 1);
INSERT INTO filterc.counts_1 VALUES ('d', 19);
INSERT INTO filterc.counts_1 VALUES ('e', 19);
INSERT INTO filterc.counts_1 VALUES ('g', 56);
INSERT INTO filterc.counts_1 VALUES ('', 4);
INSERT INTO filterc.counts_2 VALUES ('gzwei', 1);
INSERT INTO filterc.counts_2 VALUES ('dein', 1);
INSERT INTO filterc.counts_2 VALUES ('xzwei', 1);
INSERT INTO filterc.counts_2 VALUES ('e', 8);
INSERT INTO filterc.counts_2 VALUES ('eaaa', 1);
INSERT INTO filterc.counts_2 VALUES ('geins', 1);
INSERT INTO filterc.counts_2 VALUES ('dzwei', 1);
INSERT INTO filterc.counts_2 VALUES ('eantwort', 2);
INSERT INTO filterc.counts_2 VALUES ('gabab', 1);
INSERT INTO filterc.counts_2 VALUES ('gwort', 2);
INSERT INTO filterc.counts_2 VALUES ('gotiz', 1);
INSERT INTO filterc.counts_2 VALUES ('xbbb', 1);
INSERT INTO filterc.counts_2 VALUES ('gnoti', 1);
INSERT INTO filterc.counts_2 VALUES ('xeins', 1);
INSERT INTO filterc.counts_2 VALUES ('d', 8);
INSERT INTO filterc.counts_2 VALUES ('dabab', 1);
INSERT INTO filterc.counts_2 VALUES ('gntwo', 2);
INSERT INTO filterc.counts_2 VALUES ('dnotiz', 1);
INSERT INTO filterc.counts_2 VALUES ('enotiz', 1);
INSERT INTO filterc.counts_2 VALUES ('gtwor', 2);
INSERT INTO filterc.counts_2 VALUES ('xnotiz', 1);
INSERT INTO filterc.counts_2 VALUES ('xaaa', 1);
INSERT INTO filterc.counts_2 VALUES ('ezwei', 1);
INSERT INTO filterc.counts_2 VALUES ('', 3);
INSERT INTO filterc.counts_2 VALUES ('dantwort', 2);
INSERT INTO filterc.counts_2 VALUES ('eein', 1);
INSERT INTO filterc.counts_2 VALUES ('eabab', 1);
INSERT INTO filterc.counts_2 VALUES ('daaa', 1);
INSERT INTO filterc.counts_2 VALUES ('ebbb', 1);
INSERT INTO filterc.counts_2 VALUES ('dbbb', 1);
INSERT INTO filterc.counts_2 VALUES ('x', 8);
INSERT INTO filterc.counts_2 VALUES ('xantwort', 2);
INSERT INTO filterc.counts_2 VALUES ('g', 13);
INSERT INTO filterc.counts_2 VALUES ('xabab', 1);
INSERT INTO filterc.counts_2 VALUES ('gantw', 2);
INSERT INTO filterc.documents OVERRIDING SYSTEM VALUE VALUES (1, 1, 'hr/gehalt.txt', '{group:hr,user:chef}', true, '/srv/share', '4f2744140f4aae61ced019096205002cc3b0ccd8131549babf3bba529af446e5', '\x44617320476568616c747362616e6420726569636874206269732039302e303030204575726f2e0a');
INSERT INTO filterc.documents OVERRIDING SYSTEM VALUE VALUES (2, 1, 'hr/gesperrt.txt', '{}', true, '/srv/share', '54cdf8eff41b5ecf61e42a01482cf56557623d764125c8fafab1289bf1fb1502', '\x45696e652041626d61686e756e672c20646965206e69656d616e64206c696573742e0a');
INSERT INTO filterc.documents OVERRIDING SYSTEM VALUE VALUES (7, 2, 'faq', '{everyone}', false, '/srv/chunks.jsonl', '27a7ba421b136d95e7e86db1c34b8057f10fd0e7a909729d3ae50fc6a97ca1d1', NULL);
INSERT INTO filterc.documents OVERRIDING SYSTEM VALUE VALUES (4, 1, 'it/kosten.csv', '{group:staff}', false, '/srv/share', '57d45853d1c8fab341335208325afd0d8e45826576b3169cdae201cb3d69fbb2', '\x5365727665723b4b6f7374656e0a6d61696c3b312e3230302c35300a77696b693b39392c39300a');
INSERT INTO filterc.documents OVERRIDING SYSTEM VALUE VALUES (5, 1, 'it/vpn.txt', '{everyone}', true, '/srv/share', '8810e79fb021457699c0984bf88f522617c01a189cb32a6bd26102786a40665f', '\x4461732056504e20627261756368742065696e205a6572746966696b61742e0a');
INSERT INTO filterc.documents OVERRIDING SYSTEM VALUE VALUES (6, 1, 'urlaub.md', '{group:staff}', false, '/srv/share', '830b1529b3caf300396f3e01da00b854d0841e54e7d6a368810658173c32fbff', '\x232055726c6175620a0a44726569c39f696720546167652055726c61756220696d204a6168722e0a');
INSERT INTO filterc.documents OVERRIDING SYSTEM VALUE VALUES (8, 2, 'notiz', '{group:hr}', true, '/srv/chunks.jsonl', 'f6d6e8c1a91682d94c9b15def0ef324dc7eb4848f4f7f64fbd6751aac2745d3e', NULL);
INSERT INTO filterc.former_grants VALUES (1, 'hr/vertrag.txt', '{user:chef}', true);
INSERT INTO filterc.migrations VALUES (1, '2026-12-27 06:06:20.86303+00');
INSERT INTO filterc.settings VALUES ('link_key', '\x68987e2147c309b55fd6e6ffe904c867219fceb0ccc62565283d1789beaf9f17');
INSERT INTO filterc.tables VALUES (4, 0, '{"sheet":null,"columns":[{"name":"Server","kind":"text","unit":null,"example":"mail"},{"name":"Kosten","kind":"real","unit":null,"example":1200.5}],"rows":2,"notes":[]}', '[["mail",1200.5],["wiki",99.9]]');
SELECT pg_catalog.setval('filterc.collections_id_seq', 2, true);
SELECT pg_catalog.setval('filterc.documents_id_seq', 8, true);
ALTER TABLE ONLY filterc.chunks_1
    ADD CONSTRAINT chunks_1_pkey PRIMARY KEY (document, "position");
ALTER TABLE ONLY filterc.chunks_1
    ADD CONSTRAINT chunks_1_source_position_key UNIQUE (source, "position");
ALTER TABLE ONLY filterc.chunks_2
    ADD CONSTRAINT chunks_2_pkey PRIMARY KEY (document, "position");
ALTER TABLE ONLY filterc.chunks_2
    ADD CONSTRAINT chunks_2_source_position_key UNIQUE (source, "position");
ALTER TABLE ONLY filterc.collections
    ADD CONSTRAINT collections_name_key UNIQUE (name);
ALTER TABLE ONLY filterc.collections
    ADD CONSTRAINT collections_pkey PRIMARY KEY (id);
ALTER TABLE ONLY filterc.counts_1
    ADD CONSTRAINT counts_1_pkey PRIMARY KEY (key);
ALTER TABLE ONLY filterc.counts_2
    ADD CONSTRAINT counts_2_pkey PRIMARY KEY (key);
ALTER TABLE ONLY filterc.documents
    ADD CONSTRAINT documents_collection_source_key UNIQUE (collection, source);
ALTER TABLE ONLY filterc.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY filterc.former_grants
    ADD CONSTRAINT former_grants_pkey PRIMARY KEY (collection, source);
ALTER TABLE ONLY filterc.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY filterc.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY filterc.tables
    ADD CONSTRAINT tables_pkey PRIMARY KEY (document, "position");
CREATE INDEX chunks_1_metadata_idx ON filterc.chunks_1 USING gin (metadata);
CREATE INDEX chunks_1_terms_idx ON filterc.chunks_1 USING gin (terms);
CREATE INDEX chunks_2_metadata_idx ON filterc.chunks_2 USING gin (metadata);
CREATE INDEX chunks_2_terms_idx ON filterc.chunks_2 USING gin (terms);
ALTER TABLE ONLY filterc.documents
    ADD CONSTRAINT documents_collection_fkey FOREIGN KEY (collection) REFERENCES filterc.collections(id) ON DELETE CASCADE;
ALTER TABLE ONLY filterc.former_grants
    ADD CONSTRAINT former_grants_collection_fkey FOREIGN KEY (collection) REFERENCES filterc.collections(id) ON DELETE CASCADE;
ALTER TABLE ONLY filterc.tables
    ADD CONSTRAINT tables_document_fkey FOREIGN KEY (document) REFERENCES filterc.documents(id) ON DELETE CASCADE;
