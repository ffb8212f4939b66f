/** Works out all that the page shows for one question. */

import { DocumentError, type Filter } from "filterc";

import { jsonText } from "../text/json";
import { layOutJson } from "../text/layout";
import { Collection } from "./collection";
import { compileAll } from "./compile";
import type { Answer, Comparison, Question } from "./protocol";
import { readFilter } from "./read-filter";

export function answer(question: Question, collection: Collection): Answer {
  try {
    return answerOn(question, collection);
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    // A field that the filter reads holds what no engine stores. The filter can still be explained.
    const without = answerOn(question, new Collection("", null));
    return { ...without, documents: { ...collection.summary, count: 0, fault: collection.faultOf(error) } };
  }
}

function answerOn(question: Question, collection: Collection): Answer {
  const { tab, language, shown } = question;
  const { metadata } = collection;
  const { filter, reading } = readFilter(question.first, language, metadata);
  const likelyPayloadKey = collection.likelyPayloadKey(filter?.fields ?? []);
  const base: Answer = { first: reading, second: null, documents: collection.summary, likelyPayloadKey, lists: {}, targets: null, comparison: null };
  const indexes = [...metadata.keys()];

  if (tab === "matches") {
    const passes = filter ? verdicts(filter, metadata) : [];
    const filters = filter ? [filter] : [];
    const matching = collection.list(indexes.filter((at) => passes[at]), shown.matching, filters);
    const others = collection.list(indexes.filter((at) => !passes[at]), shown.others, filters);
    return { ...base, lists: { matching, others } };
  }
  if (tab === "targets" && filter) {
    return { ...base, targets: compileAll(filter, reading.form, question.target, collection) };
  }
  if (tab === "compare") {
    const { filter: other, reading: second } = readFilter(question.second, language, metadata);
    if (!filter || !other) return { ...base, second };
    const inFirst = verdicts(filter, metadata);
    const inSecond = verdicts(other, metadata);
    const onlyFirst = collection.list(indexes.filter((at) => inFirst[at] && !inSecond[at]), shown.onlyFirst, [filter, other]);
    const onlySecond = collection.list(indexes.filter((at) => !inFirst[at] && inSecond[at]), shown.onlySecond, [filter, other]);
    const comparison = compare(filter, other, question.assumesSchema ? collection.schema : undefined);
    return { ...base, second, comparison, lists: { onlyFirst, onlySecond } };
  }
  return base;
}

function verdicts(filter: Filter, documents: object[]): boolean[] {
  const selected = new Set(filter.select(documents));
  return documents.map((document) => selected.has(document));
}

function compare(first: Filter, second: Filter, schema: object | undefined): Comparison {
  const { relation, onlyFirst, both, onlySecond, listFields } = first.compare(second, { schema });
  const shown = (document: object | null): string | null => document && layOutJson(jsonText(document), 52);
  return { relation, onlyFirst: shown(onlyFirst), both: shown(both), onlySecond: shown(onlySecond), listFields };
}
