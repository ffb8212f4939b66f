/** CodeMirror as a component. */

import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { complete, language } from "./language";
import { theme } from "./theme";

interface Props {
  label: string;
  placeholder: string;
  kind: "filter" | "documents";
  text: string;
  onChange: (text: string) => void;
  /** Null while those for this text are not known. The old ones then move with the text. */
  marks: readonly Diagnostic[] | null;
  /** The names to complete. */
  fields?: readonly string[];
  /** Runs on Ctrl+. or ⌘. */
  onRepair?: () => void;
  view: RefObject<EditorView | null>;
}

export function Editor(props: Props): JSX.Element {
  const { text, marks, view } = props;
  const host = useRef<HTMLDivElement>(null);
  const latest = useRef(props);
  latest.current = props;
  /** The editor's text, which is costly to read if it is long. */
  const held = useRef(text);

  useLayoutEffect(() => {
    // In a shadow tree CodeMirror needs no `<style>` element, which the content security policy forbids.
    const root = host.current!.attachShadow({ mode: "open" });
    const onUpdate = EditorView.updateListener.of((update) => {
      if (!update.transactions.some((each) => each.docChanged && !each.isUserEvent("replace"))) return;
      held.current = update.state.doc.toString();
      latest.current.onChange(held.current);
    });
    const created = new EditorView({ root, parent: root, doc: text, extensions: [extensions(() => latest.current), onUpdate] });
    view.current = created;
    return () => created.destroy();
  }, []);

  useLayoutEffect(() => {
    if (!view.current || text === held.current) return;
    held.current = text;
    const changes = { from: 0, to: view.current.state.doc.length, insert: text };
    view.current.dispatch({ changes, userEvent: "replace", annotations: isolateHistory.of("full") });
  }, [text]);

  useLayoutEffect(() => {
    if (view.current && marks) view.current.dispatch(setDiagnostics(view.current.state, marks));
  }, [marks]);

  return <div class={`editor editor-${props.kind}`} ref={host} />;
}

function extensions(props: () => Props): Extension {
  const repair = (): boolean => {
    props().onRepair?.();
    return true;
  };
  const forFilters = [
    closeBrackets(),
    autocompletion({ icons: false, override: [(context) => complete(context, props().fields ?? [])] }),
    keymap.of([...closeBracketsKeymap, { key: "Mod-.", run: repair }]),
  ];
  return [
    props().kind === "filter" ? forFilters : lineNumbers(),
    // Tab is left to the browser, so the keyboard is never trapped.
    keymap.of([...defaultKeymap, ...historyKeymap]),
    history(),
    EditorView.lineWrapping,
    bracketMatching(),
    highlightSpecialChars(),
    placeholder(props().placeholder),
    EditorView.contentAttributes.of({ "aria-label": props().label, tabindex: "0" }),
    // The page takes a dropped file, wherever it lands.
    EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
    language,
    theme,
  ];
}
