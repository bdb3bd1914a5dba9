import os
import re
import subprocess
import sys
from pathlib import Path


def test_damaged_input_gives_nothing_but_clear_errors():
    done = subprocess.run(
        [sys.executable, "-m", "tests.fuzz.run", "300", "1"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    refused = [int(count) for count in re.findall(r"(\d+) of 300 refused", done.stdout)]
    assert min(refused) > 0
    assert max(refused) < 300
