"""Draws the first table of the manual's performance page as bars on a logarithmic scale.

chart.py docs/performance.md > docs/performance.svg
"""

import math
import sys
from html import escape
from itertools import dropwhile, takewhile
from pathlib import Path

LABELS, DECADE, BAR, SMALLEST, DECADES = 170, 90, 16, 0.01, 5
OURS, PEERS = "#1f6feb", "#9aa4af"


def first_table(page: str) -> list[list[str]]:
    lines = dropwhile(lambda line: not line.startswith("|"), page.splitlines())
    rows = takewhile(lambda line: line.startswith("|"), lines)
    return [[cell.strip().replace("`", "") for cell in row.split("|")[1:-1]] for row in rows]


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(content)}</text>'


def main(page: str) -> None:
    header, _, *rows = first_table(Path(page).read_text())
    parts, y = (
        [text(10, 20, "Nanoseconds a document, on a logarithmic scale. Blue is filterc.")],
        30,
    )
    # The long list is left out: its slowest bar would squeeze all others.
    for column in range(1, len(header) - 1):
        y += 26
        parts.append(text(10, y - 6, header[column], 'font-weight="bold"'))
        for row in rows:
            figure = row[column].split()[0]
            width = DECADE * math.log10(float(figure) / SMALLEST)
            fill = OURS if row[0].startswith("our") else PEERS
            parts += [
                text(LABELS - 8, y + 11, row[0], 'text-anchor="end"'),
                f'<rect x="{LABELS}" y="{y}" width="{width:.0f}" height="13" fill="{fill}"/>',
                text(LABELS + width + 6, y + 11, figure),
            ]
            y += BAR
    size = f'width="{LABELS + DECADE * DECADES + 40}" height="{y + 10}"'
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    print('<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>", sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
