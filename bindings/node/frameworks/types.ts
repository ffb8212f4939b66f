// Compiled, not run: the frameworks' own types take what the package gives.

import { ParentDocumentRetriever } from "@langchain/classic/retrievers/parent_document";
import { RecursiveCharacterTextSplitter } from "@langchain/classic/text_splitter";
import type { MemoryVectorStore } from "@langchain/classic/vectorstores/memory";
import type { PGVectorStore } from "@langchain/community/vectorstores/pgvector";
import type { Document } from "@langchain/core/documents";
import { InMemoryStore } from "@langchain/core/stores";
import { Mastra } from "@mastra/core";
import type { LibSQLVector } from "@mastra/libsql";
import type { PgVector } from "@mastra/pg";
import { type LanguageModel, generateText } from "ai";
import type { NodePgDatabase } from "drizzle-orm/node-postgres";
import { jsonb, pgTable } from "drizzle-orm/pg-core";
import { Filter } from "filterc";
import { searchTool } from "filterc/ai";
import * as drizzle from "filterc/drizzle";
import * as kysely from "filterc/kysely";
import * as langchain from "filterc/langchain";
import * as mastra from "filterc/mastra";
import type { Kysely } from "kysely";

const always = { tenant: "acme" };
const filter = new Filter("year > 2020");

export async function inLangChain(memory: MemoryVectorStore, postgres: PGVectorStore): Promise<Document[]> {
  const first = langchain.wrap(memory, { always });
  const second = langchain.wrap(langchain.wrap(postgres), { always });
  await first.similaritySearch("?", 4, { year: { $gt: 2020 } });
  await first.asRetriever({ filter }).invoke("?");
  await second.maxMarginalRelevanceSearch("?", { k: 4, filter: "year > 2020" });
  await second.delete({ deleteAll: true });
  const byteStore = langchain.wrap(new InMemoryStore<Uint8Array>(), { always });
  return new ParentDocumentRetriever({ vectorstore: second, byteStore, childSplitter: new RecursiveCharacterTextSplitter() }).invoke("?");
}

export async function inMastra(postgres: PgVector, libsql: LibSQLVector): Promise<number | undefined> {
  const vectors = { first: mastra.wrap(postgres, { always }), second: mastra.wrap(libsql, { always }) };
  await new Mastra({ vectors }).getVector("second").deleteVectors({ indexName: "docs", filter });
  // @ts-expect-error: a scope stands under `always`.
  mastra.wrap(postgres, { tenant: "acme" });
  return (await vectors.first.query({ indexName: "docs", queryVector: [1], filter }))[0]?.score;
}

export async function inLibraries(orm: NodePgDatabase, builder: Kysely<{ docs: { id: number } }>, model: LanguageModel): Promise<string[] | undefined> {
  const docs = pgTable("docs", { metadata: jsonb() });
  await orm.select().from(docs).where(drizzle.where(filter, docs));
  await builder.selectFrom("docs").where(kysely.where(filter)).execute();
  const search = searchTool({ schema: {}, always, search: async ({ query }) => [query] });
  return (await generateText({ model, tools: { search }, prompt: "?" })).staticToolResults[0]?.output;
}
