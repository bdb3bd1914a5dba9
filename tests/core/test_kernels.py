"""The compiler, and its cache on a little package of its own in a fresh process each time."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cloudpickle
import numba
import numpy as np
import pytest

from sparring.core import kernels
from sparring.core.kernels import kernel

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


@pytest.mark.parametrize("first", ["summed(2)", "several(2)", "several(2), summed(2)"])
def test_a_kernel_returns_arrays_to_python_after_its_caller_was_loaded(run, write, first):
    source = "@allocating\ndef summed(number): return several(number).sum()"
    write("toy/sums.py", f"from toy.caller import allocating, several\n{source}")
    run(f"from toy.sums import *; print({first})")
    for _ in range(2):
        assert run("from toy.sums import *; print(summed(2), several(2))")[0] == "8 [4 4]"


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


def test_a_callee_is_compiled_once_for_all_processes_even_if_they_start_together(run, write):
    write(
        "toy/watch.py",
        """
        from pathlib import Path

        from sparring.core import kernel_compiler

        def noted(kernel, *rest, translate=kernel_compiler.translate):
            with Path("compiled.txt").open("a") as file:
                print(kernel.py_func.__name__, file=file)
            return translate(kernel, *rest)

        kernel_compiler.translate = noted
        """,
    )
    calls = [f"import toy.watch; print({call})" for call in ("twice(1)", "several(2)")]
    with ThreadPoolExecutor() as threads:
        assert [printed for printed, _ in threads.map(run, calls)] == ["3", "[4 4]"]
    assert sorted(Path("compiled.txt").read_text().split()) == ["grow", "several", "twice"]


ROW = np.dtype([("cells", "i2", (3, 4)), ("flags", "u1", 5), ("inner", [("share", "f4", 2)], 2)])


def shuffle(rows, plain, at, unsigned):
    row = rows[at]
    row["cells"][at, unsigned] = plain[at, at] * 2.5
    row["cells"][1][at] += row["flags"][at] + row["flags"][unsigned]
    plain[unsigned, -1] = row["inner"][at]["share"][at] > 1
    return row["cells"][at, at] + len(row["flags"]) + row["cells"].shape[1] + row["cells"].sum()


@kernel
def shuffle_by_attributes(rows, plain, at, unsigned):
    row = rows[at]
    row.cells[at, unsigned] = plain[at, at] * 2.5
    row.cells[1][at] += row.flags[at] + row.flags[unsigned]
    plain[unsigned, -1] = row.inner[at].share[at] > 1
    return row.cells[at, at] + len(row.flags) + row.cells.shape[1] + row.cells.sum()


@pytest.mark.parametrize("at", [-2, -1, 0, 1])
def test_indexing_means_what_it_does_in_numpy(at):
    def outcome(function):
        rows, plain = np.zeros(2, ROW), np.arange(9.0).reshape(3, 3)
        rows["cells"], rows["flags"] = np.arange(24).reshape(2, 3, 4), np.arange(10).reshape(2, 5)
        rows["inner"]["share"] = np.arange(8).reshape(2, 2, 2) % 3
        return function(rows, plain, at, np.uint8(2)), rows.tobytes(), plain.tolist()

    assert outcome(shuffle_by_attributes) == outcome(shuffle)


def test_indexes_are_checked_on_request(run, write):
    source = "from toy.caller import kernel\n@kernel\ndef cell(rows, at): return rows[0].cells[at]"
    write("toy/cells.py", source)
    code = "from toy.cells import *; rows = np.ones(2, [('cells', 'i8', 3)]); print(cell(rows, 3))"
    assert run(code, NUMBA_BOUNDSCHECK="1")[0].startswith("IndexError")


@kernel
def read_gold(record):
    return record.gold


@kernel
def factorial(number):
    return 1 if number < 2 else number * factorial(number - 1)


def test_a_shared_record_is_compiled_once_for_those_that_extend_it(monkeypatch):
    monkeypatch.setattr(kernels, "_shared_records", {})
    monkeypatch.setattr(kernels.KernelCache, "_folder", None)  # Or an earlier run has compiled it.
    kernels.share_record(np.dtype([("gold", "i8")]), __name__.rpartition(".")[0])
    gold = kernel(lambda records: read_gold(records[0]))
    extended = [[("gold", "i8"), (name, "i8")] for name in ("land", "army")]
    assert [gold(np.array([(7, 8)], kind)) for kind in extended] == [7, 7]
    assert len(read_gold._bitcode) == 1
    assert gold(np.array([(7, 8)], extended[0][::-1])) == 8


def test_a_kernel_calls_itself_serves_numbas_own_functions_and_travels():
    assert numba.njit(lambda number: factorial(number) + 1)(5) == 121
    offset = 3
    plus = pickle.loads(cloudpickle.dumps(kernel(lambda number: number + offset)))
    assert (plus(1), factorial(4)) == (4, 24)


def test_a_callee_prints_and_raises_with_values_after_loading(run, write):
    write(
        "toy/talk.py",
        """
        from sparring.core.kernels import allocating

        @allocating
        def complain(number):
            print("got", number)
            if number < 0:
                raise ValueError("negative", number)

        @allocating
        def relay(number):
            complain(number)
        """,
    )
    catching = "\ntry: relay(-1)\nexcept ValueError as error: print(error)"
    printed = [run(f"from toy.talk import *{catching}") for _ in range(2)]
    assert printed == [("got -1\n('negative', -1)", compiled) for compiled in (1, 0)]


@kernel
def fibonacci(first, number):
    return first if number < 2 else fibonacci(first, number - 1) + fibonacci(first, number - 2)


def test_a_callee_that_was_fitted_to_its_caller_is_not_taken_for_the_general_one():
    assert kernel(lambda number: fibonacci(1, number))(10) == 89
    assert numba.njit(lambda number: fibonacci(3, number))(10) == 3 * 89
    assert fibonacci(2, 10) == 2 * 89


@kernel
def corner(table):
    return table[-1, -1]


def test_a_callee_tells_a_records_arrays_of_different_shapes_apart():
    rows = np.zeros(1, [("small", "i8", (2, 2)), ("large", "i8", (3, 5))])
    rows["small"], rows["large"] = np.arange(4).reshape(2, 2), np.arange(15).reshape(3, 5)
    assert kernel(lambda rows: (corner(rows[0].small), corner(rows[0].large)))(rows) == (3, 14)


@kernel
def countdown(number):
    while number:
        yield number
        number -= 1


@kernel
def triangle(number):
    total = 0
    for each in countdown(number):
        total += each
    return total


def test_a_kernel_may_be_a_generator():
    assert (triangle(4), list(countdown(2))) == (10, [2, 1])
