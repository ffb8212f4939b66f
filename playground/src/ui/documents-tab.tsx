/** Where documents are pasted, edited or opened. */

import type { Diagnostic } from "@codemirror/lint";
import { EditorView } from "@codemirror/view";
import type { JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";

import { Editor } from "../editor/editor";
import type { Fault } from "../engine/protocol";
import { Icon } from "./parts";

interface Props {
  text: string;
  /** Undefined while this text has not been read. */
  fault: Fault | null | undefined;
  onChange: (text: string) => void;
  onFile: (file: File) => void;
}

export function DocumentsTab({ text, fault, onChange, onFile }: Props): JSX.Element {
  const view = useRef<EditorView | null>(null);
  const picker = useRef<HTMLInputElement>(null);
  const marks = useMemo((): Diagnostic[] | null => {
    if (!fault) return fault === null ? [] : null;
    return [{ from: fault.offset, to: Math.min(fault.offset + 1, text.length), severity: "error", message: fault.message }];
  }, [fault]);

  useEffect(() => {
    // Someone who types there keeps their place.
    if (!fault || !view.current || view.current.hasFocus) return;
    view.current.dispatch({ selection: { anchor: fault.offset }, effects: EditorView.scrollIntoView(fault.offset, { yMargin: 60 }) });
  }, [fault?.offset]);

  function pick({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    if (input.files?.[0]) onFile(input.files[0]);
    // So that the same file can be opened again after a change.
    input.value = "";
  }

  function clear(): void {
    onChange("");
    view.current?.focus();
  }

  return (
    <>
      <div class="toolbar">
        <p class="help">Paste JSON Lines or an array, or drop a file anywhere. It stays in this browser.</p>
        <button type="button" class="button" onClick={clear}>
          Clear
        </button>
        <button type="button" class="button" onClick={() => picker.current?.click()}>
          <Icon name="file" />
          Open a file
        </button>
        <input type="file" hidden ref={picker} onChange={pick} />
      </div>
      <Editor kind="documents" label="Documents" placeholder={'{"title": "One document a line"}'} text={text} onChange={onChange} marks={marks} view={view} />
    </>
  );
}
