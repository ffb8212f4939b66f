"""What the suite seldom generates: a column whose unit is coarser than its format."""

import json
import os
import subprocess
from datetime import datetime

import lancedb
import pyarrow as pa
import pytest


@pytest.mark.parametrize(("sign", "rows"), [("=", 1), (">", 0), (">=", 1), ("<", 0), ("!=", 0)])
def test_a_bound_keeps_its_digits(tmp_path, sign, rows):
    times = pa.array([datetime(2024, 12, 31, 23, 59, 59, 500_000)], pa.timestamp("ms"))
    table = lancedb.connect(tmp_path).create_table("t", pa.table({"at": times}))
    entry = {"type": "timestamp", "format": "YYYY-MM-DDTHH:MM:SS.ssssssZ"}
    columns = json.dumps({"version": 1, "fields": {"at": entry}})
    filter = f'at {sign} "2024-12-31T23:59:59.500000Z"'
    command = [os.environ["FILTERC"], "compile", "--target", "lancedb", "--columns", "-", filter]
    query = json.loads(subprocess.check_output(command, input=columns.encode()))
    assert table.count_rows(query["sql"]) == rows
