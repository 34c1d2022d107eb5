"""Each way in which a plugin can use something is recorded, and nothing else is."""

import json
import os
import py_compile
import shutil
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from boundbench.plugins import uses
from boundbench.plugins.uses import Site, Use

RECORD = """\
import json, sys
from pathlib import Path
from boundbench.plugins.journal import Journal
from boundbench.plugins.load import load_plugins
from boundbench.plugins.recorder import Recorder
from boundbench.plugins.uses import Site
recorder = Recorder(Journal(Path("../journal"), Site(Path.cwd(), Path.cwd())), [Path("results")])
recorder.start([])
load_plugins(*json.loads(sys.argv[1]))
print(json.dumps(recorder.finish(sys.argv[2] == "True")))
"""
PLUGIN = """\
import glob, importlib, multiprocessing, os, tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
import numpy as np, pandas as pd, yaml
import helper, on_path, some_library
from kit.inner import VALUE

HERE = Path(__file__).parent
def computed(stem, ending): return stem + "." + ending
def later():
    import late
    return importlib.import_module("by_name")
later()
assert helper.SIGN == -1, "stale bytecode"
for optional in ("override", "kit.extra", "not_installed"):
    try: importlib.import_module(optional)
    except ImportError: pass

open(computed("relative", "json")).read()
(HERE.parent / computed("outside", "json")).read_text()
(HERE / computed("link", "json")).resolve().read_text()
np.load(HERE / computed("array", "npy"), mmap_mode="r")
pd.read_csv(computed("table", "csv"))
pd.read_parquet(HERE / computed("arrow", "parquet"))
ThreadPoolExecutor().submit(Path(computed("thread", "txt")).read_text).result()
fork = multiprocessing.get_context("fork").Process(target=open, args=[computed("fork", "txt")])
fork.start(); fork.join()
os.path.exists(computed("flag", "txt"))
try: open(computed("optional", "txt"))
except FileNotFoundError: pass
glob.glob("parts/*")
os.environ.get("MY_SIGN")

print("called", file=open("calls.log", "a"))
Path("out.txt").write_text("1"); Path("out.txt").read_text()
if not Path("cache.txt").exists(): Path("cache.txt").write_text("1")
with tempfile.TemporaryDirectory() as folder:
    Path(folder, "a").write_text("1"); Path(folder, "a").read_text()
Path("state.txt").write_text(Path("state.txt").read_text() + "1")
"""
MODULES = ["helper.py", "late.py", "by_name.py", "kit/__init__.py", "kit/inner.py"]
TEXTS = ["relative.json", "../outside.json", "target.json", "table.csv"]
TEXTS += ["thread.txt", "fork.txt", "state.txt"]
READ = [*MODULES, *TEXTS, "array.npy", "arrow.parquet", "../lib/on_path.py"]
LOOKED_FOR = ["flag.txt", "optional.txt", "parts/new", "override.py", "kit/extra.py"]
UNUSED = ["calls.log", "out.txt", "notes.txt", "unused.py"]
LIBRARY = "../site-packages/some_library-1.dist-info"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def search_path(study):
    return [str(study.parent / name) for name in ("lib", "site-packages")]


def record(study, *plugins, listed=(), faulty=False):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(search_path(study))}
    command = [sys.executable, "-P", "-c", RECORD, json.dumps([plugins, listed]), str(faulty)]
    said = subprocess.check_output(command, cwd=study, env=environment, text=True)
    return [Use(*entry) for entry in json.loads(said)]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    study = tmp_path_factory.mktemp("uses") / "study"
    modules = [*MODULES, "../lib/on_path.py", "../site-packages/some_library.py"]
    write(study, dict.fromkeys(modules, "VALUE = SIGN = +1") | dict.fromkeys(TEXTS, "a\n1\n"))
    write(study, {"plugin.py": PLUGIN, "parts/old": "", "calls.log": "", "other.json": "2"})
    write(study, {f"{LIBRARY}/METADATA": "Name: some-library\nVersion: 1\n"})
    write(study, {f"{LIBRARY}/RECORD": "some_library.py,sha256=a,1\n"})
    (study / "link.json").symlink_to("target.json")
    np.save(study / "array.npy", [1.0])
    pq.write_table(pa.table({"a": [1]}), study / "arrow.parquet")
    helper = study / "helper.py"
    py_compile.compile(helper, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    before = helper.stat()
    helper.write_text("VALUE = SIGN = -1")
    os.utime(helper, ns=(before.st_atime_ns, before.st_mtime_ns))
    return study, record(study, "plugin.py")


@pytest.fixture
def copy(recorded, tmp_path, monkeypatch):
    """A copy of the study and what is around it, and a function that says what is out of date."""
    study = shutil.copytree(recorded[0].parent, tmp_path / "copy", symlinks=True) / "study"
    monkeypatch.setattr(uses, "_SEARCH_PATH", [*search_path(study), *sys.path])

    def stale():
        for cached in (uses._packages, uses._identity):
            cached.cache_clear()
        states = Site(study, study).states
        return [use for use in recorded[1] if not {*use.states} & {*states(use.kind, use.names)}]

    yield study, stale
    uses._packages.cache_clear()
    uses._identity.cache_clear()


def test_a_copy_is_up_to_date_whatever_happens_to_unused_files_and_outputs(copy):
    study, stale = copy
    write(study, dict.fromkeys(UNUSED, "other"))
    assert stale() == []


@pytest.mark.parametrize("name", READ + LOOKED_FOR)
def test_a_file_that_was_read_or_looked_for(copy, name):
    study, stale = copy
    write(study, {name: "other"})
    assert stale()


@pytest.mark.parametrize(
    "edit",
    [
        {f"{LIBRARY}/METADATA": "Name: some-library\nVersion: 2\n"},
        {f"{LIBRARY}/RECORD": "some_library.py,sha256=b,1\n"},
        {"../site-packages/not_installed.py": ""},
    ],
)
def test_an_installed_package(copy, edit):
    study, stale = copy
    write(study, edit)
    assert {use.kind for use in stale()} == {"module"}


def test_a_link_that_leads_elsewhere(copy):
    study, stale = copy
    (study / "link.json").unlink()
    (study / "link.json").symlink_to("other.json")
    assert stale()


def test_an_environment_variable_is_compared_but_not_stored(copy, monkeypatch):
    monkeypatch.setenv("MY_SIGN", "-1")
    ((kind, names, (state,)),) = copy[1]()
    assert (kind, names, len(state)) == ("variable", ["MY_SIGN"], 64)


def test_a_plugin_that_spells_out_the_studys_path_is_tied_to_it(tmp_path):
    study = tmp_path / "study"
    write(study, {"plugin.py": f"open({str(study / 'a.txt')!r})", "a.txt": ""})
    assert "location" in {use.kind for use in record(study, "plugin.py")}


UNTRACKED = {
    "import subprocess; subprocess.run(['true'])": "another program",
    "import os; os.popen('true').read()": "another program",
    "import os; os.spawnvp(os.P_WAIT, 'true', ['true'])": "another program",
    "import os, threading\n(t := threading.Thread(None, os.system, args=':')).start(); t.join()": (
        "another program"
    ),
    "import multiprocessing as m\np = m.get_context('spawn').Process(); p.start(); p.kill()": (
        "worker processes"
    ),
    "from concurrent.futures import InterpreterPoolExecutor": "concurrent.interpreters",
    "from concurrent import futures, interpreters": "concurrent.interpreters",
    "import ctypes; ctypes.CDLL(None).fopen(b'a', b'r')": "ctypes",
    "import sqlite3; sqlite3.connect('own.db')": "sqlite3",
    "def never(): import pyarrow": "pyarrow",
    "def never(): import pydantic": "pydantic",  # Python, around a compiled package
    "import importlib; importlib.import_module('os' + 'qp')": "osqp",
    "import wrapper": "pyarrow",
    "def never(): pd.read_sql('select a from t', 'sqlite:///own.db')": "read_sql",
    "def never(): scipy.io.mmread('a')": "mmread",
    "from socket import *\ns=create_server(('127.0.0.1',0)); create_connection(s.getsockname())": (
        "a server"
    ),
}


@pytest.mark.parametrize("code", UNTRACKED)
def test_what_reads_unseen_is_never_up_to_date(tmp_path, code):
    files = {"plugin.py": code, "../site-packages/wrapper.py": "import pyarrow"}
    write(study := tmp_path / "study", files)
    assert Use("untracked", [UNTRACKED[code]], []) in record(study, "plugin.py")


def test_a_default_pool_runs_the_plugins_functions_and_is_tracked(tmp_path):
    code = """\
import multiprocessing
assert multiprocessing.get_start_method(allow_none=True) is None
def read(name): return open(name).read()
with multiprocessing.Pool(1) as pool:
    assert pool.map_async(read, ["a.txt"]).get(30) == ["text"]"""
    write(study := tmp_path / "study", {"plugin.py": code, "a.txt": "text"})
    found = record(study, "plugin.py")
    assert [use for use in found if not use.states] == []
    assert "run/a.txt" in {use.names[0] for use in found if use.kind == "file"}


def test_resources_of_a_package_beside_the_plugin_are_found_and_tracked(tmp_path):
    code = "from importlib.resources import files; (files('kit') / 'a.txt').read_text()"
    write(study := tmp_path / "study", {"plugin.py": code, "kit/__init__.py": "", "kit/a.txt": ""})
    found = record(study, "plugin.py")
    assert "study/kit/a.txt" in {use.names[0] for use in found if use.kind == "file"}


def test_a_study_with_no_plugin_leaves_the_start_method_alone():
    load = "from boundbench.plugins.load import load_plugins; load_plugins([]); "
    ask = "import multiprocessing; print(multiprocessing.get_start_method())"
    before, after = (subprocess.check_output([sys.executable, "-c", c]) for c in (ask, load + ask))
    assert before == after


def test_what_the_usual_libraries_load_and_run_for_themselves_does_not_count(tmp_path):
    code = """\
import joblib, platform, threadpoolctl  # the same optimum as cp.GUROBI
platform.platform(); threadpoolctl.threadpool_limits(1)
import cvxpy as cp, matplotlib.pyplot, pkgutil, scipy.optimize, sklearn.cluster, kit
sklearn.cluster.KMeans(1).fit([[0.0], [1.0]])
cp.Problem(cp.Minimize(cp.norm(cp.Variable(2) - 1))).solve()
pkgutil.get_data("kit", "table.txt")"""
    files = {"plugin.py": code, "kit/__init__.py": "", "kit/table.txt": ""}
    write(study := tmp_path / "study", files)
    found = record(study, "plugin.py")
    assert [use for use in found if not use.states] == []
    assert {use.names[0] for use in found if use.kind == "file"} >= {f"study/{n}" for n in files}


def test_variables_that_the_job_was_given_or_set_itself_do_not_count(tmp_path, monkeypatch):
    for name in ("TMPDIR", "BOUNDBENCH_PLAN", "OMP_NUM_THREADS", "COPIED"):
        monkeypatch.setenv(name, "1")
    code = "import os; os.environ['OWN'] = '1'; os.environ.copy(); os.path.expandvars('$SIGN')"
    write(study := tmp_path / "study", {"plugin.py": code})
    read = {use.names[0] for use in record(study, "plugin.py") if use.kind == "variable"}
    assert {"COPIED", "SIGN"} <= read
    assert not read & {"TMPDIR", "BOUNDBENCH_PLAN", "OMP_NUM_THREADS", "OWN"}


def test_a_file_that_changes_under_a_job_is_never_up_to_date(tmp_path):
    edit = "import os; open('a.txt').read(); os.system('echo 2 > a.txt')"
    write(study := tmp_path / "study", {"plugin.py": edit, "a.txt": "1"})
    assert Use("file", ["run/a.txt"], []) in record(study, "plugin.py")


def test_plugins_import_their_own_namesakes_each_other_and_their_package(tmp_path):
    files = {
        "a/one.py": "import utils\ndef who():\n import utils; return utils.WHO",
        "b/two.py": "import one, utils; assert (utils.WHO, one.who()) == ('b', 'a')",
        "kit/__init__.py": "",
        "kit/three.py": "from . import four",
        "kit/four.py": "",
        "a/utils.py": "WHO = 'a'",
        "b/utils.py": "WHO = 'b'",
    }
    write(study := tmp_path / "study", files)
    found = record(study, "a/one.py", "b/two.py", "kit/three.py")
    assert {use.names[0] for use in found if use.kind == "file"} == {f"study/{n}" for n in files}


def test_numbas_cache_does_not_hide_an_edited_constant(tmp_path):
    plugin = "import numba, helper\n@numba.njit(cache=True)\ndef f(): return helper.SIGN\n"
    write(study := tmp_path / "study", {"plugin.py": plugin + "assert f() == helper.SIGN"})
    for sign in (1, -1):
        write(study, {"helper.py": f"SIGN = {sign}"})
        read = {use.names[0] for use in record(study, "plugin.py") if use.kind == "file"}
        assert read == {"study/plugin.py", "study/helper.py"}
        assert list(study.glob("__pycache__/*.nbi")) or "NUMBA_CACHE_DIR" in os.environ


def test_the_other_plugins_load_when_one_is_asked_for_by_name(tmp_path):
    files = {
        "shared.py": "from boundbench.plugins.registry import Registry\nNAMES = Registry()",
        "base.py": "import shared\nshared.NAMES['base'] = 1",
        "alone.py": "import shared",
        "builds.py": "import shared\nassert shared.NAMES['base'] == 1",
    }
    write(study := tmp_path / "study", files)
    for plugin, needs_the_rest in (("alone.py", False), ("builds.py", True)):
        found = {(use.kind, *use.names) for use in record(study, plugin, listed=["base.py"])}
        assert (("file", "study/base.py") in found) == (("plugins",) in found) == needs_the_rest
