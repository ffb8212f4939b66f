// Other systems' filters. The core's tests have the dialects in detail.

import assert from "node:assert/strict";
import { test } from "node:test";

import { FilterError, UntranslatableError, translate } from "filterc";

test("a translation says where it differs", () => {
  const source = { must: [{ key: "metadata.year", range: { gte: 2020, lt: 2025 } }] };
  const { filter, label, differences } = translate(source, "qdrant", { metadataKey: "metadata" });
  assert.equal(filter.toString(), "year >= 2020 and year < 2025");
  assert.deepEqual(differences, [{ field: "year", stored: "list" }]);
  assert.match(label, /may differ where `year` is a list/);
});

test("what has no counterpart can be told from a fault", () => {
  for (const title of [{ $regex: "plan" }, /plan/, null]) {
    assert.throws(() => translate({ year: 2024, title }, "mongodb"), UntranslatableError);
  }
  assert.throws(
    () => translate('{"year": {"$gtt": 2024}}', "langchain"),
    (error) => error instanceof FilterError && !(error instanceof UntranslatableError),
  );
  assert.throws(() => translate({}, "sql"), { name: "TypeError", message: /use one of langchain/ });
});
