"""The caches of PoCL and pyopencl: damaged, locked, unusable or ever growing."""

import os
import shutil
import sqlite3
import sys

import pytest

from tests.core.programs import SETUP
from tests.core.test_devices import number_of
from tests.processes import command_for, output_of, run

LAUNCH = "launch(); print(first())"

#: Builds and launches anew after each kind of damage to each kind of file. PoCL keeps a library that it has loaded,
#: so what shows that it was kept from the damage is that it has made another entry.
DAMAGES = """
    import pathlib, shutil
    cache = pathlib.Path(os.environ["POCL_CACHE_DIR"])

    def entry_of_a_run():
        before = set(cache.glob("??/*"))
        program = context.createProgram("kernel void more(global int* a) { ++*a; }")
        program.build()
        (kernel := program.createKernel("more")).setArg(0, buffer)
        launch(kernel)
        queue.finish()
        return set(cache.glob("??/*")) - before

    def rewrite(change):
        def damage(path):
            data = path.read_bytes()
            path.unlink()  # In place, it would be under the feet of this process, which has it mapped.
            path.write_bytes(change(data))
        return damage

    [entry] = entry_of_a_run()
    for pattern, damage in [
        ("*/*/*.so", rewrite(lambda data: data[:-100])),
        ("*/*/*.so", lambda path: (path.unlink(), path.mkdir())),
        ("more", lambda path: (shutil.rmtree(path), path.touch())),
        ("program.bc", rewrite(lambda data: b"")),
        ("program.bc", rewrite(lambda data: data[:900] + b"x" + data[901:])),
    ]:
        damage(*entry.glob(pattern))
        [entry] = entry_of_a_run()
    assert not entry_of_a_run(), "an intact entry was not used again"
    shutil.rmtree(cache)
    print(len(entry_of_a_run()), first())
    """


@pytest.fixture
def pocl(tmp_path):
    """The variables for a program that runs on PoCL, with a cache of its own."""
    device = number_of(lambda facts: facts.links_kernels, "PoCL CPU device")
    return {"WEBCL_DEVICE": device, "POCL_CACHE_DIR": str(tmp_path / "pocl"), "POCL_KERNEL_CACHE": None}


def test_a_damaged_entry_is_built_again(pocl):
    assert output_of(SETUP, DAMAGES, **pocl) == "1 8"


def test_a_library_that_was_damaged_between_runs_is_not_loaded(pocl, tmp_path):
    output_of(SETUP, LAUNCH, **pocl)
    [library] = tmp_path.glob("pocl/**/*.so")
    data = library.read_bytes()
    library.write_bytes(data[:64] + bytes(len(data) - 128) + data[-64:])
    assert output_of(SETUP, LAUNCH, **pocl) == "1"


def test_the_entries_are_bounded_and_nothing_else_is_deleted(pocl, tmp_path):
    others = [tmp_path / "pocl" / name for name in ("notes", "AB/notes", "webcl-1/notes")]
    for other in others:
        other.parent.mkdir(parents=True, exist_ok=True)
        other.write_text("mine")
    leftovers = [tmp_path / "pocl" / f"tempfile_00000{n}" for n in range(5)]
    for leftover in leftovers:
        leftover.touch()
        os.utime(leftover, (0, 0))
    builds = """
        from webcl._driver import pocl_cache
        pocl_cache.MAX_PROGRAMS = 2
        for n in range(5):
            context.createProgram(f"kernel void k(global int* a) {{ *a = {n}; }}").build()
        """
    assert output_of(SETUP, builds, LAUNCH, **pocl) == "1"
    assert 1 <= len(list(tmp_path.glob("pocl/??/*/program.bc"))) <= 2
    assert all(other.exists() for other in others)
    assert not any(leftover.exists() for leftover in leftovers)


def test_an_unusable_folder_is_replaced_for_as_long_as_the_process_lasts(pocl, tmp_path):
    (tmp_path / "pocl").touch()
    (tmp_path / "spare").mkdir()
    last = "import atexit; atexit.register(lambda: (launch(), print(first())))"
    assert output_of(last, SETUP, TMPDIR=str(tmp_path / "spare"), **pocl) == "1"
    assert not list((tmp_path / "spare").iterdir())


@pytest.mark.parametrize("name", ["", "/".join(["x" * 200] * 5)], ids=["empty", "too long"])
def test_a_name_that_pocl_cannot_take_does_not_hide_the_device(pocl, tmp_path, name):
    pocl["POCL_CACHE_DIR"] = name and str(tmp_path / name)
    assert (
        output_of("import webcl; print(len(webcl.createContext().getInfo(webcl.CONTEXT_DEVICES)))", **pocl)
        == "1"
    )


@pytest.mark.parametrize(("options", "reason"), [("noexec", "noexec"), ("size=64k", "No space left")])
def test_with_no_usable_folder_the_error_names_it(pocl, tmp_path, options, reason):
    mount = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        f'mount -t tmpfs -o {options} none "$0" && exec "$@"',
        str(tmp_path),
    ]
    if not shutil.which("unshare") or run([*mount, "true"]).returncode:
        pytest.skip("this user cannot mount a file system in a namespace of its own")
    result = run([*mount, *command_for(SETUP)], TMPDIR=str(tmp_path), **pocl)
    message = result.stderr.splitlines()[-1]
    assert result.returncode == 1 and "OUT_OF_RESOURCES" in message
    assert reason in message and pocl["POCL_CACHE_DIR"] in message and "set POCL_CACHE_DIR" in message


def test_kernels_need_no_database_and_leave_no_text_behind(tmp_path):
    version = ".".join(map(str, sys.version_info))
    (tmp_path / "pytools").mkdir()
    database = tmp_path / "pytools" / f"pdict-v5-pyopencl-invoker-cache-v42-nano-{version}.sqlite"
    other_job = sqlite3.connect(database, isolation_level=None)
    other_job.execute("BEGIN EXCLUSIVE")
    texts = "import linecache; print([name for name in linecache.cache if 'invoker for' in name])"
    printed = output_of(SETUP, LAUNCH, texts, XDG_CACHE_HOME=str(tmp_path), PYOPENCL_NO_CACHE=None)
    other_job.close()
    assert printed.split() == ["1", "[]"]
    assert list(database.parent.iterdir()) == [database]
