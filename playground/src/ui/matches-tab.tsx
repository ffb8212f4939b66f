/** What each clause keeps, and which documents match. */

import type { Clause, Counts } from "filterc";
import type { JSX } from "preact";

import type { Answer, ListName } from "../engine/protocol";
import { number } from "../text/wording";
import { DocumentList } from "./document-list";
import { Code, Empty } from "./parts";

interface Props {
  answer: Answer;
  onMore: (list: ListName) => void;
}

export function MatchesTab({ answer: { first, lists, documents }, onMore }: Props): JSX.Element {
  if (documents.count === 0) return <Empty>There are no documents to test.</Empty>;
  const counts = first.valid?.counts;
  return (
    <>
      {counts ? <Clauses counts={counts} /> : <Empty>Once the filter is valid, you see here which documents match and why.</Empty>}
      <DocumentList heading="Matching" list={lists.matching} onMore={() => onMore("matching")} />
      <DocumentList heading={counts ? "Not matching" : "Documents"} list={lists.others} onMore={() => onMore("others")} />
    </>
  );
}

function Clauses({ counts: { clause: root, documents } }: { counts: Counts }): JSX.Element {
  const hasParts = root.parts.length > 0;
  const rows = ({ text, keeps, without, empties, parts }: Clause, depth: number): JSX.Element[] => [
    <tr>
      <th scope="row" style={{ "--depth": depth }}>
        {parts.length > 0 ? text : <Code text={text} />} {empties && hasParts && <span class="badge">empties the result</span>}
      </th>
      <td>
        <span class="bar" style={{ "--share": keeps / documents }} />
        {number(keeps)}
      </td>
      {hasParts && <td>{without === null ? "" : number(without)}</td>}
    </tr>,
    ...parts.flatMap((part) => rows(part, depth + 1)),
  ];
  return (
    <table class="clauses">
      <thead>
        <tr>
          <th scope="col">Clause</th>
          <th scope="col">Keeps by itself</th>
          {hasParts && <th scope="col">Matches without it</th>}
        </tr>
      </thead>
      <tbody>{rows(root, 0)}</tbody>
    </table>
  );
}
