"""Installs the wheel, and the project by pip, and uses the command and the package."""

import bz2
import os
import re
import shlex
import shutil
import subprocess
import zipfile

import pytest
from test_install import (
    JOINED,
    PROJECT,
    PYTHON,
    only,
    quote,
    repository,  # noqa: F401
    run,
    share_compiler_cache,
)

TOOLS = PROJECT / ".cache/wheel"
JOIN = "orders.csv customers.csv --on customer_id"
PIP = f"{PYTHON} -m pip --no-cache-dir --disable-pip-version-check"
UNOPTIMIZED = ["-Dbuildtype=plain", "-Db_pch=true"]
INSTALL = "install --no-index --no-compile"

JOIN_IN_PYTHON = """
import rowjoin
orders, customers = rowjoin.read("orders.csv"), rowjoin.read("customers.csv")
joined = orders.join(customers, how="inner", on="customer_id")
joined.select(["customer_id", "order_id", "total", "name", "city"]).write("joined.csv")
print(open("joined.csv").read(), end="")
"""
JOIN_IN_GI = """
import gi
gi.require_version("Gst", "1.0")
from gi.repository import Gst
Gst.init([])
pipeline = Gst.parse_launch("filesrc location=orders.csv ! queue ! filesink location=copy.csv")
pipeline.set_state(Gst.State.PLAYING)
end = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS)
pipeline.set_state(Gst.State.NULL)
assert open("copy.csv").read() == open("orders.csv").read()
assert Gst.ElementFactory.find("rowfilesrc") is None
"""
LIST_MAPS = """
import re
print(*sorted(set(re.findall(r"/.*\\.so.*", open("/proc/self/maps").read()))), sep="\\n")
"""
OF_GLIBC = re.compile(r"/(ld-linux|lib(c|dl|gcc_s|m|pthread|resolv|rt)\.so)")

pytestmark = pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba")


def run_tool(*words, **variables):
    """Runs one of the project's scripts, which need the caller's way to the package registries."""
    done = subprocess.run(words, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make_venv(python, folder):
    run(f"{quote(python)} -m venv --without-pip {quote(folder)}", folder.parent)
    return folder


def pip(venv, arguments, **variables):
    run(f"{PIP} --python {quote(venv / 'bin/python')} {arguments}", venv, **variables)


def read_log(path):
    """The loader writes one for each process."""
    return "".join(part.read_text() for part in path.parent.glob(f"{path.name}.*"))


def ask_frames_python(code):
    return run_tool(PROJECT / "tests/support/frames-python", "-c", code).strip()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    make_wheel = PROJECT / "plugin/packaging/wheel/make-wheel"
    run_tool(make_wheel, folder, *UNOPTIMIZED, CCACHE_DISABLE="1")
    return only(folder.iterdir())


@pytest.fixture(scope="module")
def oldest(wheel, tmp_path_factory):
    """A virtual environment of the system's Python, with nothing but the wheel."""
    venv = make_venv(PYTHON, tmp_path_factory.mktemp("oldest") / "my venv")
    pip(venv, f"{INSTALL} {quote(wheel)}")
    return venv


@pytest.fixture(scope="module")
def current(wheel, tmp_path_factory):
    """One of a current Python, which also sees the data frame libraries."""
    python = ask_frames_python("import sys; print(sys.executable)")
    venv = tmp_path_factory.mktemp("current")
    run(f"{quote(python)} -m venv --without-pip --system-site-packages .", venv)
    run(f"{quote(TOOLS)}/bin/pip --python bin/python {INSTALL} {quote(wheel)}", venv)
    return venv


@pytest.fixture(scope="module", params=["oldest", "current"])
def venv(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module", params=["pipx", "uv"])
def tool_folder(request, wheel, tmp_path_factory):
    """Where an installer of tools has put the command."""
    home = tmp_path_factory.mktemp(request.param)
    if request.param == "pipx":
        run(f"pipx install {quote(wheel)}", home, PIP_NO_INDEX="1", PIP_NO_COMPILE="0")
    else:
        uv = PROJECT / ".cache/uv/bin/uv"
        if not uv.exists():
            run_tool("micromamba", "create", "-qy", "-p", uv.parents[1], "-c", "conda-forge", "uv")
        run(f"{quote(uv)} tool install --offline --python {PYTHON} {quote(wheel)}", home)
    return home / ".local/bin"


@pytest.fixture(scope="module", params=["folder", "git"])
def from_source(request, wheel, repository, tmp_path_factory):  # noqa: F811
    """Built against the system's libraries. meson-python comes from the wheel's tools."""
    folder = tmp_path_factory.mktemp("pip")
    venv = make_venv(PYTHON, folder / "venv")
    source = f"git+{repository}"
    if request.param == "folder":
        run(f"git clone {repository} source", folder)
        source = quote(folder / "source")
    options = shlex.join(f"-Csetup-args={option}" for option in UNOPTIMIZED)
    run(
        f"bin/python -m pip {INSTALL} --no-build-isolation -Cbuild-dir=build {options} {source}",
        venv,
        PYTHONPATH=only(TOOLS.glob("lib/python3.??/site-packages")),
        TMPDIR=folder,
        **share_compiler_cache(folder.parent),
    )
    shutil.rmtree(folder / "source", ignore_errors=True)
    return venv


@pytest.fixture(scope="module")
def servers():
    """The variables of support/with-databases, whose servers run until its input ends."""
    script = "env | grep ^ROWJOIN_; echo; exec cat"
    command = [PROJECT / "tests/support/with-databases", "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as up:
        lines = iter(lambda: up.stdout.readline().strip(), "")
        yield dict(line.split("=", 1) for line in lines)


@pytest.fixture
def use(tmp_path):
    """Runs a program beside the examples with no other variables, and returns its output."""
    shutil.copytree(PROJECT / "docs/examples", tmp_path, dirs_exist_ok=True)

    def use(program, arguments, *, fails=False, **env):
        words = [program, *shlex.split(arguments)]
        done = subprocess.run(words, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert (done.returncode != 0) == fails, done.stderr
        assert fails or done.stderr == ""
        return done.stderr if fails else done.stdout

    return use


@pytest.fixture
def command(oldest, use):
    return lambda arguments, **more: use(oldest / "bin/rowjoin", arguments, **more)


@pytest.fixture
def python(use):
    return lambda venv, code, **more: use(venv / "bin/python", shlex.join(["-c", code]), **more)


def test_the_tag_and_the_size(wheel):
    assert "-cp311-abi3-" in wheel.name
    assert "manylinux_2_17_x86_64" in wheel.name
    assert wheel.stat().st_size <= 25_000_000


def test_each_carried_package_has_its_licence(oldest):
    folder = only(oldest.glob("lib/*/site-packages/rowjoin-*.dist-info/licenses"))
    packages = re.findall(r"^(\S+) \S+ \S+: ", (folder / "BUNDLED.txt").read_text(), re.MULTILINE)
    assert {"gstreamer", "libarchive", "libglib", "libpq", "libsqlite", "snappy"} <= set(packages)
    assert [name for name in packages if not list((folder / name).iterdir())] == []
    assert "LESSER" in (folder / "LICENSE").read_text()


def test_no_file_names_the_build_machines_libraries(wheel):
    prefix = os.fsencode(TOOLS.resolve())
    with zipfile.ZipFile(wheel) as archive:
        assert [name for name in archive.namelist() if prefix in archive.read(name)] == []


def test_both_doors(venv, use, python):
    assert use(venv / "bin/rowjoin", JOIN) == JOINED
    assert python(venv, JOIN_IN_PYTHON) == JOINED


def test_installers_of_tools(tool_folder, use):
    assert use("rowjoin", JOIN, PATH=str(tool_folder)) == JOINED


def test_installing_from_source(from_source, use, python):
    assert use(from_source / "bin/rowjoin", JOIN) == JOINED
    assert python(from_source, JOIN_IN_PYTHON) == JOINED
    assert "/usr/lib/" in only(
        line
        for line in python(from_source, "import rowjoin" + LIST_MAPS).splitlines()
        if "libgstreamer" in line
    )


@pytest.mark.parametrize("ending", ["jsonl", "parquet", "xlsx", "csv.gz", "csv.zst"])
def test_writing_and_reading(ending, command, tmp_path):
    command(f"{JOIN} -o joined.{ending}")
    command(f"concat joined.{ending} -o back.csv")
    assert (tmp_path / "back.csv").read_text() == JOINED


def test_what_is_only_read(command, tmp_path):
    (tmp_path / "joined.csv.bz2").write_bytes(bz2.compress(JOINED.encode()))
    assert command("concat joined.csv.bz2") == JOINED
    with zipfile.ZipFile(tmp_path / "joined.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("joined.csv", JOINED)
    assert command("concat joined.zip") == JOINED


@pytest.mark.parametrize(("encoding", "text"), [("windows-1252", "Zoë €"), ("shift_jis", "東京")])
def test_encodings(encoding, text, command, tmp_path):
    (tmp_path / "names.csv").write_text(f"id,name\n1,{text}\n", encoding)
    assert command(f"concat names.csv --encoding {encoding}") == f"id,name\n1,{text}\n"


def test_a_local_join_loads_only_the_wheel_and_no_database_client(oldest, use, tmp_path):
    use(oldest / "bin/rowjoin", JOIN, LD_DEBUG="libs", LD_DEBUG_OUTPUT="loaded")
    loaded = re.findall(r"calling init: (.*)", read_log(tmp_path / "loaded"))
    assert any("libgstreamer" in path for path in loaded)
    assert [path for path in loaded if not OF_GLIBC.search(path) and str(oldest) not in path] == []
    assert [path for path in loaded if re.search("lib(pq|curl|ssl|sql|archive|snappy)", path)] == []


def test_python_maps_no_glib_or_gstreamer_of_the_systems(venv, python):
    maps = python(venv, JOIN_IN_PYTHON + LIST_MAPS).splitlines()
    paths = [path for path in maps if re.search("lib(glib|gobject|gio|gmodule|gst)", path)]
    assert len(paths) >= 6
    assert [path for path in paths if not path.startswith(str(venv))] == []
    assert [path for path in maps if re.search("lib(pq|curl)", path)] == []


def test_variables_for_another_gstreamer_change_nothing(oldest, command, python, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/libgstbroken.so").write_text("no library")
    env = {
        "GIO_EXTRA_MODULES": "other",
        "GIO_MODULE_DIR": "other",
        "GST_PLUGIN_LOADING_WHITELIST": "gstreamer",
        "GST_PLUGIN_PATH": "other",
        "GST_PLUGIN_SYSTEM_PATH": "other",
        "GST_REGISTRY": "registry.bin",
        "GST_TRACERS": "latency",
    }
    assert command(JOIN, **env) == JOINED
    code = "import os; os.system('echo $GST_TRACERS $GST_REGISTRY_DISABLE')"
    assert python(oldest, f"{JOIN_IN_PYTHON}import sys; sys.stdout.flush(); {code}", **env) == (
        JOINED + "latency\n"
    )
    assert not (tmp_path / "registry.bin").exists()


@pytest.mark.parametrize(
    "steps",
    [(JOIN_IN_GI, JOIN_IN_PYTHON), (JOIN_IN_PYTHON, JOIN_IN_GI)],
    ids=["gi first", "rowjoin first"],
)
def test_beside_gi_and_the_systems_gstreamer(steps, oldest, python, tmp_path):
    """gi lends the system's symbols to the whole process. The loader's log shows who binds whom."""
    code = "import sys; sys.path.append('/usr/lib/python3/dist-packages')" + "".join(steps * 2)
    env = {"GST_REGISTRY": str(oldest / "registry.bin"), "LD_DEBUG_OUTPUT": "bound"}
    assert python(oldest, code, LD_DEBUG="bindings", **env) == JOINED * 2
    pairs = set(re.findall(r"binding file (.*) \[0\] to (.*) \[0\]", read_log(tmp_path / "bound")))
    in_wheel = {path for pair in pairs for path in pair if "site-packages/rowjoin/" in path}
    assert any("libgstreamer" in path for path in in_wheel)
    assert [
        (user, owner)
        for user, owner in pairs
        if (user in in_wheel) != (owner in in_wheel)
        and not OF_GLIBC.search(owner)
        and not owner.endswith("bin/python")
    ] == []


@pytest.mark.parametrize(
    "imports", ["rowjoin, pandas, polars, pyarrow", "pandas, pyarrow, polars, rowjoin"]
)
def test_beside_pandas_polars_and_pyarrow(imports, current, python):
    code = f"""
import {imports}
import pyarrow.parquet
table = pyarrow.table({{"k": [1, 2], "c": [True, False]}})
pyarrow.parquet.write_table(table, "c.parquet", compression="snappy")
joined = rowjoin.read(pandas.DataFrame({{"k": [1, 2], "a": ["x", "y"]}}))
for other in [polars.DataFrame({{"k": [2], "b": [0.5]}}), "c.parquet"]:
    joined = joined.join(rowjoin.read(other), how="inner", on="k")
print(joined.to_polars().rows(), joined.to_arrow().num_rows, joined.to_pandas().shape)
"""
    assert python(current, code) == "[(2, 'y', 2, 0.5, 2, False)] 1 (1, 6)\n"


@pytest.mark.parametrize(
    ("variable", "parameters"),
    [("ROWJOIN_TEST_POSTGRESQL", "?sslmode=verify-full"), ("ROWJOIN_TEST_CLICKHOUSE_TLS", "")],
)
def test_a_server_over_tls(variable, parameters, servers, command, oldest, python):
    uri, trust = servers[variable] + parameters, {"SSL_CERT_FILE": servers["ROWJOIN_TEST_CA"]}
    command(f"concat customers.csv -o '{uri}#customers'", **trust)
    assert command(f"orders.csv '{uri}#customers' --on customer_id", **trust) == JOINED
    code = f"import rowjoin; print(len(rowjoin.connect('{uri}').table('customers').head(2)))"
    assert python(oldest, code, **trust) == "2\n"
    # The system's authorities are read, and do not know the tests' own.
    refusal = command(f"concat '{uri}#customers'", fails=True)
    assert re.search("certificate verify failed|unable to get local issuer|self-signed", refusal)


def test_a_url(web, command, oldest, python, tmp_path):
    command("concat customers.csv -o customers.parquet")
    web.put("customers.parquet", (tmp_path / "customers.parquet").read_bytes())
    url, trust = f"{web.tls_url}/customers.parquet", {"SSL_CERT_FILE": str(web.ca)}
    assert command(f"orders.csv {url} --on customer_id", **trust) == JOINED
    code = f"import rowjoin; print(len(rowjoin.read('{url}').head(2)))"
    assert python(oldest, code, **trust) == "2\n"
    assert "certificate" in command(f"concat {url}", fails=True)


def test_s3(s3, command, tmp_path):
    bucket = s3.put({"all/a b.csv": (tmp_path / "customers.csv").read_bytes()})
    assert command(f"orders.csv {bucket}/all/ --on customer_id", **s3.variables) == JOINED


def test_sqlite(command):
    command("concat customers.csv -o sqlite:shop.db#customers")
    assert command("orders.csv sqlite:shop.db#customers --on customer_id") == JOINED


def test_sqlite_keeps_off_a_file_that_pythons_copy_uses(oldest, python):
    code = """
import rowjoin, sqlite3
other = sqlite3.connect("shop.db")
other.executescript("PRAGMA journal_mode = wal; CREATE TABLE t AS SELECT 1 AS k")
try:
    rowjoin.connect("sqlite:shop.db")
except rowjoin.Error as error:
    print("another copy of SQLite" in str(error))
other.close()
table = rowjoin.connect("sqlite:shop.db").table("t")
print(len(table.merge(table, on="k").head(2)))
"""
    assert python(oldest, code) == "True\n1\n"


def test_duckdb_needs_its_library(servers, command):
    table = "duckdb:shop.duckdb#customers"
    assert "ROWJOIN_DUCKDB_LIBRARY" in command(f"concat customers.csv -o {table}", fails=True)
    env = {"ROWJOIN_DUCKDB_LIBRARY": servers["ROWJOIN_DUCKDB_LIBRARY"]}
    command(f"concat customers.csv -o {table}", **env)
    assert command(f"orders.csv {table} --on customer_id", **env) == JOINED
