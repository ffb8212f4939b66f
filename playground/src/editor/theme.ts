import { EditorView } from "@codemirror/view";

const underline = (colour: string): Record<string, string> => ({
  backgroundImage: "none",
  paddingBottom: "0",
  backgroundColor: `var(--${colour}-soft)`,
  textDecoration: `underline wavy var(--${colour}) 1px`,
  textDecorationSkipInk: "none",
  textUnderlineOffset: "4px",
});

/** The colours and sizes are the page's variables, which reach into the editor's shadow tree. */
export const theme = EditorView.theme({
  "&": { fontSize: "var(--editor-size)", maxHeight: "var(--editor-max)", color: "var(--text)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65", overflow: "auto", fontVariantLigatures: "none" },
  ".cm-content": { padding: "12px 0", minHeight: "var(--editor-min)", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 16px" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-gutters": { backgroundColor: "var(--surface)", color: "var(--muted)", border: "none", paddingLeft: "8px" },
  "&.cm-focused .cm-matchingBracket": { backgroundColor: "var(--accent-soft)" },
  "&.cm-focused .cm-nonmatchingBracket": { backgroundColor: "transparent" },
  ".cm-lintRange-error": underline("bad"),
  ".cm-lintRange-warning": underline("warn"),
  ".cm-lintPoint:after": { borderBottomColor: "var(--bad)" },
  ".cm-tooltip": {
    backgroundColor: "var(--surface)",
    border: "1px solid var(--line-strong)",
    borderRadius: "8px",
    boxShadow: "var(--shadow)",
    overflow: "hidden",
  },
  ".cm-diagnostic": { font: "13px/1.5 var(--sans)", padding: "6px 10px", maxWidth: "420px", border: "none" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "4px 12px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { backgroundColor: "var(--accent-soft)", color: "var(--text)" },
});
