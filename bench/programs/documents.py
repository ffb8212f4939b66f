"""Ingest by format beside MarkItDown, and the memory and time that large files take.

    documents.py FOLDER_OF_BINARIES

It needs LibreOffice, which writes the office files, and GNU time.
"""

import json
import math
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from markitdown import MarkItDown
from serving import Client
from vector_data import vocabulary

COPIES = 10
CHOOSE = random.Random(1)
WORDS = vocabulary()[:5000]


def words(count: int) -> str:
    return " ".join(CHOOSE.choices(WORDS, k=count))


def table(rows: int) -> str:
    lines = (
        f"{n};{words(2)};{words(1)};{CHOOSE.randrange(10**6)},{n % 100:02} €;"
        f"{1 + n % 28:02}.{1 + n % 12:02}.2026;{n % 7};{words(2)};0{1000 + n % 9000}\n"
        for n in range(rows)
    )
    return "Nr;Name;Ort;Betrag;Datum;Stufe;Notiz;PLZ\n" + "".join(lines)


def write_samples(folder: Path) -> list[Path]:
    """A report of some thirty pages with tables, and a sheet of 5,000 rows."""
    page = "<meta charset=utf-8>"
    for _ in range(30):
        rows = "".join(f"<tr><td>{words(2)}<td>{n}<td>{words(3)}" for n in range(8))
        paragraphs = "".join(f"<p>{words(70)}." for _ in range(4))
        page += f"<h1>{words(3)}</h1>{paragraphs}<table border=1><tr><th>A<th>B<th>C{rows}</table>"
    (folder / "a.html").write_text(page)
    (folder / "a.csv").write_text(table(5000))
    office = ["soffice", f"-env:UserInstallation=file://{folder}/profile", "--headless"]
    for arguments in (
        ["--infilter=HTML (StarWriter)", "--convert-to", "odt", "a.html"],
        ["--convert-to", "docx", "a.odt"],
        ["--convert-to", "pdf", "a.odt"],
        ["--infilter=CSV:59,34,76,1,,1031,false,true", "--convert-to", "xlsx", "a.csv"],
    ):
        subprocess.run([*office, *arguments], cwd=folder, check=True, capture_output=True)
    # The peer does not read ODT.
    return sorted(path for path in folder.glob("a.*") if path.suffix != ".odt")


def ingest(server: str, path: Path, data: Path) -> tuple[float, int]:
    """The seconds, and the largest process's peak in MB."""
    command = [server, "ingest", "--data", str(data), "--collection", "c", "--embedder", "none"]
    start, peak = time.perf_counter(), data.with_suffix(".peak")
    timed = ["time", "--format=%M", f"--output={peak}", *command, str(path)]
    subprocess.run(timed, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, int(peak.read_text()) // 1000


def convert(share: Path) -> float:
    """The seconds that the peer takes to give Markdown, which it neither splits nor stores."""
    peer = MarkItDown()
    start = time.perf_counter()
    for path in share.iterdir():
        peer.convert(path)
    return time.perf_counter() - start


def by_format(server: str, folder: Path) -> None:
    print("| Format | Our seconds | MarkItDown takes |\n|---|--:|--:|")
    for sample in write_samples(folder):
        share = folder / sample.suffix[1:]
        share.mkdir()
        for n in range(COPIES):
            shutil.copy(sample, share / f"{n}{sample.suffix}")
        ours = theirs = math.inf
        for turn in range(3):
            ours = min(ours, ingest(server, share, folder / f"{share.name}{turn}")[0])
            theirs = min(theirs, convert(share))
        print(f"| {share.name} | {ours:.2f} | {theirs / ours:.1f} |", flush=True)


def peak_of(client: Client) -> int:
    status = Path(f"/proc/{client.server.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) // 1000


def large_files(server: str, folder: Path) -> None:
    (folder / "t.csv").write_text(table(1_000_000))
    with (folder / "c.jsonl").open("w") as file:
        for n in range(300_000):
            print(json.dumps({"source": str(n // 10), "content": words(110)}), file=file)
    print("\n| Work | Seconds | Peak MB |\n|---|--:|--:|")
    for path in (folder / "c.jsonl", folder / "t.csv"):
        data = folder / f"large-{path.suffix[1:]}"
        seconds, peak = ingest(server, path, data)
        print(f"| {path.name}, {path.stat().st_size // 10**6} MB | {seconds:.1f} | {peak} |")
    client, times = Client([server, "serve", "--data", str(data)]), []
    for _ in range(3):
        start = time.perf_counter()
        assert "[1000000]" in client.call("execute_sql", sql="SELECT count(*) FROM t")
        times.append(time.perf_counter() - start)
    print(f"| count(*), the server's own memory | {min(times):.2f} | {peak_of(client)} |")


def main(binaries: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for measure in (by_format, large_files):
            measure(f"{binaries}/filterc-server", Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
