"""The kernel cache, on a little package of its own in a fresh process each time."""

import os
import subprocess
import sys

import pytest

NOTICE = "Compiling kernels"
CALLEE = """
    from sparring.core.kernels import inlined

    @inlined
    def grow(number):
        if number < 0:
            raise ValueError("negative")
        return number + {}
"""


@pytest.fixture
def run(write):
    write("toy/__init__.py", "")
    write("toy/callee.py", CALLEE.format(1))
    write(
        "toy/caller.py",
        """
        import numpy as np

        from sparring.core.kernels import allocating, kernel
        from toy.callee import grow

        @kernel
        def twice(number):
            return grow(grow(number))

        @allocating
        def several(number):
            return np.full(2, twice(number))
        """,
    )

    def run(code="print(twice(1), several(2))", **environment):
        command = [sys.executable, "-B", "-c", f"from toy.caller import *; {code}"]
        inherited = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
        done = subprocess.run(command, capture_output=True, text=True, env=inherited | environment)
        return done.stdout.strip() or done.stderr.splitlines()[-1], done.stderr.count(NOTICE)

    return run


def test_kernels_compile_once_and_again_when_a_callee_in_another_file_changes(run, write, tmp_path):
    assert run() == ("3 [4 4]", 1)
    assert run() == ("3 [4 4]", 0)
    assert run("twice(-1)") == ("ValueError: negative", 0)
    assert run("import sys; twice(1); print('scipy.linalg' in sys.modules)") == ("False", 0)
    files = len(list(tmp_path.rglob("*.nb?")))

    write("toy/callee.py", CALLEE.format(2))
    assert run() == ("5 [6 6]", 1)
    assert len(list(tmp_path.rglob("*.nb?"))) == files


def test_a_damaged_cache_is_rebuilt(run, tmp_path):
    run("print(twice(1))")
    for path in tmp_path.rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:20])
    assert run("print(twice(1))") == ("3", 1)
    assert run("print(twice(1))") == ("3", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache folder is set as on Linux")
def test_an_install_that_cannot_be_written_to(run, write, tmp_path):
    write("toy/__pycache__", "A file in the folder's place stops even an administrator.")
    assert run("print(twice(1))") == ("3", 1)
    assert run("print(twice(1))") == ("3", 0)
    assert list(tmp_path.glob(".cache/numba/*/*.nbc"))
    assert run("print(twice(1))", XDG_CACHE_HOME=str(tmp_path / "toy/__pycache__")) == ("3", 1)


def test_kernels_that_were_cached_for_different_records_stay_apart(run, write):
    padding = "\n".join(["    if rows[0].cells[0]: print(1)"] * 12)  # Or it is inlined.
    head = "from sparring.core.kernels import kernel\n@kernel\ndef size(rows):"
    tail = "    return len(rows[0].cells)\n@kernel\ndef both(rows): return size(rows) + size(rows)"
    write("toy/sizes.py", f"{head}\n{padding}\n{tail}")
    code = "from toy.sizes import *; print([both(np.zeros(1, [('cells', 'i8', n)])) for n in {}])"
    printed = [run(code.format(lengths))[0] for lengths in ([2], [3], [2, 3])]
    assert printed == ["[4]", "[6]", "[4, 6]"]
