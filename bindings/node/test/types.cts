// Compiled, not run: the declarations for `require`. The example checks those for `import`.

import filterc = require("filterc");

interface Metadata {
  page: number;
}

const metadata: Metadata = { page: 1 };
const filter: filterc.Filter = new filterc.Filter({ page: { $gt: 0n } });

export const matches: boolean = filter.matches(metadata);
export const params: string[] = new filterc.Postgres().compile(filter).params;
export const repaired: filterc.Filter | undefined = filter.explain().warnings[0]?.fixes[0]?.filter;

// @ts-expect-error: only a Filter compiles.
new filterc.Sqlite().compile({ page: 1 });
// @ts-expect-error: the native layout needs a schema.
export const native = new filterc.QdrantNative({ payloadKey: "metadata" });
// @ts-expect-error: what is internal is not declared.
filterc.Filter.unwrap(filter);
