import os
import shutil
import subprocess
import sys
import textwrap
from contextlib import contextmanager

from claimstream.models import compiled, compiling, linking, references


def test_a_cached_kernel_follows_a_change_in_another_file(tmp_path):
    package = tmp_path / "claimstream" / "models"
    package.mkdir(parents=True)
    (package.parent / "__init__.py").touch()
    for module in (compiled, compiling, linking, references):
        shutil.copy(module.__file__, package)
    (package / "__init__.py").touch()
    head = "from claimstream.models.compiled import leaf\n"
    (package / "caller.py").write_text(
        f"{head}from claimstream.models import callee\n@leaf\ndef f(): return callee.g()\n"
    )
    for answer in ("1", "22"):
        (package / "callee.py").write_text(f"{head}@leaf\ndef g(): return {answer}\n")
        line = [sys.executable, "-c", "from claimstream.models.caller import f; print(f())"]
        assert subprocess.check_output(line, cwd=tmp_path, text=True).strip() == answer


def run_script(tmp_path, body):
    head = "import numpy as np\nfrom claimstream.models.compiled import kernel, leaf\n"
    if not (tmp_path / "kernels.py").exists():  # Numba goes by its date
        (tmp_path / "kernels.py").write_text(head + textwrap.dedent(body))
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    done = subprocess.run([sys.executable, "kernels.py"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_a_callee_is_compiled_once_and_only_entries_are_cached_and_only_a_first_command_says_so(tmp_path):
    body = """
        import gc
        from claimstream.streams.terminal.progress import shown_compiling

        @leaf
        def at(values, place):
            return values[place]

        @kernel
        def total(values):
            return at(values, 0) + at(values, 1) + at(values, place=np.int32(2)) + np.ones(2).sum()

        with shown_compiling():
            print(total(np.array([10.0, 200.0, 3000.0])), len(at.callee.signatures), gc.isenabled())
    """
    first, second = run_script(tmp_path, body), run_script(tmp_path, body)

    assert first.stdout == "3212.0 1 True\n"
    assert first.stderr == "Compiling for this machine, this once: 0 of up to 2 kernels.\n"
    assert (second.stdout, second.stderr) == ("3212.0 0 True\n", "")
    assert ["total" in path.name for path in tmp_path.rglob("*.nbc")] == [True]


def test_a_tuple_of_arrays_is_read_and_written_through_its_address_which_cannot_be_returned(tmp_path):
    body = """
        from collections import namedtuple

        Inner, Outer = namedtuple("Inner", "step values"), namedtuple("Outer", "weights inner")

        @leaf
        def raised(inner, i):
            inner.values[i] += inner.step
            return inner.values[i]

        @kernel
        def weighed(outer, i):
            return outer.weights.copy()[i] * raised(outer.inner, i)

        @kernel
        def total(outer):
            return sum([weighed(outer, i) + raised(Inner(i, outer.weights), i) for i in range(2)])

        @leaf
        def part(outer):
            return 1, outer.inner

        @leaf
        def escape(outer):
            return part(outer)[0]

        outer = Outer(np.array([2, 3]), Inner(10, np.array([100, 200])))
        print(total(outer), outer.inner.values, outer.weights)
        try:
            escape(outer)
        except TypeError as error:
            print(error)
    """
    assert run_script(tmp_path, body).stdout.splitlines() == [
        f"{2 * 110 + 2 + 3 * 210 + 4} [110 210] [2 4]",
        "part returns a tuple of arrays that it only has the address of",
    ]


def test_outside_a_command_compiling_is_quiet(tmp_path):
    done = run_script(tmp_path, "@leaf\ndef one(): return 1\nprint(one())")
    assert (done.stdout, done.stderr) == ("1\n", "")


def test_the_bar_is_open_only_while_compiling_and_goes_on_from_where_it_was():
    tally, bars = compiling.Tally(), []

    @contextmanager
    def bar(_, total, done):
        steps = [done]
        yield steps.append
        bars.append((sum(steps), total))

    tally.declared, tally.bar = 5, bar
    with tally.compiling("caller"), tally.compiling("callee"):
        pass
    with tally.compiling("other"), tally.compiling("callee"):
        pass
    assert bars == [(2, 5), (3, 5)]
