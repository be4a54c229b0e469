"""Installs the product as users do, removes its source and build, and uses every front door."""

import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
PYTHON = "/usr/bin/python3"
JOINED = (
    "customer_id,order_id,total,name,city\n"
    "C01,1001,19.90,Ada Berg,Oslo\n"
    "C01,1004,5.00,Ada Berg,Oslo\n"
    'C02,1002,120.00,Bo Chen,"Washington, D.C."\n'
)


def run(line, cwd, **variables):
    """Runs a command with none of the variables that make the build usable."""
    env = {"PATH": "/usr/bin:/bin", "HOME": str(cwd), "LC_ALL": "C.UTF-8", **variables}
    done = subprocess.run(shlex.split(line), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
    return done


def quote(path):
    return shlex.quote(str(path))


def only(paths):
    (path,) = paths
    return path


@dataclass
class Installed:
    prefix: Path

    @property
    def libdir(self):
        return only(self.prefix.glob("lib/**/libgstrow-1.0.so")).parent

    @property
    def python_dir(self):
        return only(self.prefix.glob("lib/python*/*-packages"))

    @property
    def plugin_path(self):
        return {"GST_PLUGIN_PATH": self.libdir / "gstreamer-1.0"}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The project as it is now, committed or not, at a git URL."""
    folder = tmp_path_factory.mktemp("repository")
    git = f"git --git-dir=. --work-tree={quote(PROJECT)} -c user.name=T -c user.email=t@localhost"
    run("git init --bare", folder)
    run(f"{git} add --all", folder)
    run(f"{git} commit --message Snapshot", folder)
    return folder.as_uri()


def share_compiler_cache(folder):
    """The builds in a folder share a compiler cache, which starts empty."""
    return {
        "CCACHE_DIR": folder / "ccache",
        "CCACHE_BASEDIR": folder,
        "CCACHE_DEPEND": "1",
        "CCACHE_SLOPPINESS": "pch_defines,time_macros,include_file_mtime,include_file_ctime",
    }


def install(source, prefix, options):
    # Debug information would name each build's folder, and so keep them apart in the cache.
    options += " --buildtype plain -Ddebug=false -Db_pch=true"
    cache = share_compiler_cache(prefix.parents[1])
    run(f"meson setup build --prefix {quote(prefix)} {options}", source, **cache)
    run("meson install -C build", source, **cache)
    shutil.rmtree(source)
    return Installed(prefix)


@pytest.fixture(scope="module")
def from_clone(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run(f"git clone {repository} source", folder)
    # Using the package in the checkout leaves this behind.
    run(f"{PYTHON} -m compileall source/plugin/python", folder)
    installed = install(folder / "source", folder / "prefix", "-Dtests=false -Dreference=enabled")
    assert not list(installed.prefix.rglob("__pycache__"))
    return installed


@pytest.fixture(scope="module")
def from_tarball(repository, tmp_path_factory):
    """Without the databases, and under a prefix with an awkward name."""
    folder = tmp_path_factory.mktemp("tarball")
    run(f"git clone {repository} clone", folder)
    run("meson setup build -Dtests=false", folder / "clone")
    run("meson dist -C build --no-tests --formats gztar", folder / "clone")
    run(f"tar xf {quote(only(folder.glob('clone/build/meson-dist/*.tar.gz')))}", folder)
    shutil.rmtree(folder / "clone")
    options = "-Dtests=false -Dauto_features=disabled --libdir lib"
    options += " -Dintrospection=enabled -Dpython-package=enabled"
    return install(only(folder.glob("rowjoin-*")), folder / "my tools", options)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    if not Path("/etc/debian_version").exists():
        pytest.skip("the packages are built on Debian")
    folder = tmp_path_factory.mktemp("packages")
    run(
        f"{quote(PROJECT)}/plugin/packaging/debian/make-packages .",
        folder,
        DEB_BUILD_OPTIONS="noopt",
        CCACHE_DISABLE="1",
    )
    return {package.name.split("_")[0]: package for package in folder.glob("*.deb")}


@pytest.fixture(scope="module")
def from_packages(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    for package in packages.values():
        run(f"dpkg-deb --extract {quote(package)} .", folder)
    return Installed(folder / "usr")


# As a fixture of the module it builds before a test's time-out starts.
@pytest.fixture(scope="module", params=["from_clone", "from_tarball", "from_packages"])
def installed(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def use(tmp_path):
    """Runs a command beside the examples, and returns its output. Nothing may warn."""
    shutil.copytree(PROJECT / "docs/examples", tmp_path, dirs_exist_ok=True)

    def use(line, **variables):
        done = run(line, tmp_path, **variables)
        assert done.stderr == ""
        return done.stdout

    return use


def test_the_command_needs_no_variables(installed, use):
    command = quote(installed.prefix / "bin/rowjoin")
    assert use(f"{command} orders.csv customers.csv --on customer_id") == JOINED


def test_a_launch_line(installed, use):
    line = (
        "gst-launch-1.0 -q mergejoin name=j on=customer_id ! rowfilesink location=- "
        "rowfilesrc location=orders.csv ! j.left rowfilesrc location=customers.csv ! j.right"
    )
    assert use(line, **installed.plugin_path) == JOINED


def test_a_c_program(installed, use):
    flags = use(
        "pkg-config --cflags --libs gstreamer-row-1.0",
        PKG_CONFIG_PATH=installed.libdir / "pkgconfig",
    )
    # The packages' pkg-config file speaks of /usr, where they have not been unpacked.
    if installed.prefix.name == "usr":
        flags += f" -I{quote(installed.prefix)}/include/gstreamer-1.0 -L{quote(installed.libdir)}"
    use(f"cc -Wall join-rows.c -o join-rows {flags}")
    output = use("./join-rows", LD_LIBRARY_PATH=installed.libdir, **installed.plugin_path)
    assert output.splitlines()[:2] == ["id=1 name=Ada pet=cat", "id=1 name=Ada pet=dog"]


def test_an_element_of_a_third_party(from_clone, use):
    flags = use(
        "pkg-config --cflags --libs gstreamer-row-1.0",
        PKG_CONFIG_PATH=from_clone.libdir / "pkgconfig",
    )
    use(f"cc -Wall -shared -fPIC rownumber.c -o libgstrownumber.so {flags}")
    output = use(
        "gst-launch-1.0 -q --gst-plugin-load=./libgstrownumber.so "
        "rowfilesrc location=customers.csv ! rownumber ! rowfilesink location=-",
        LD_LIBRARY_PATH=from_clone.libdir,
        **from_clone.plugin_path,
    )
    assert output.splitlines()[:2] == ["n,customer_id,name,city", "1,C01,Ada Berg,Oslo"]


def test_python_needs_only_to_find_the_package(installed, use):
    code = "import rowjoin; print(*rowjoin.stream_join([{'k': '1'}], [{'k': '1', 'b': '2'}], 'k'))"
    output = use(f'{PYTHON} -B -c "{code}"', PYTHONPATH=installed.python_dir)
    assert output == "{'k': '1', 'b': '2'}\n"


def test_python_datasets(installed, use):
    code = (
        "import rowjoin; db = rowjoin.connect();"
        " joined = db.read('orders.csv').merge(db.read('customers.csv'), on='customer_id');"
        " print(len(joined.head()))"
    )
    assert use(f'{PYTHON} -B -c "{code}"', PYTHONPATH=installed.python_dir) == "3\n"


def test_a_gi_script(installed, use):
    output = use(
        "./join_rows.py",
        GI_TYPELIB_PATH=installed.libdir / "girepository-1.0",
        LD_LIBRARY_PATH=installed.libdir,
        **installed.plugin_path,
    )
    assert re.findall(r"'order_id': '(\d+)'", output) == ["1001", "1004", "1003"]


def test_files_that_no_run_needs(installed):
    for pattern in [
        "share/bash-completion/completions/rowjoin",
        "share/gir-1.0/GstRow-1.0.gir",
        "share/man/man1/rowjoin.1*",
        "lib/python*/*-packages/rowjoin/py.typed",
    ]:
        assert list(installed.prefix.glob(pattern)), pattern


def test_the_sql_plugin_loads(from_clone, use):
    assert "order-by" in use("gst-inspect-1.0 sqlsrc", **from_clone.plugin_path)


def test_the_reference(from_clone):
    page = from_clone.prefix / "share/doc/rowjoin/reference/method.Sink.pull.html"
    assert "Asks upstream for rows" in page.read_text()


def test_pkg_config_requires_only_what_the_headers_include(from_clone, use):
    required = use(
        "pkg-config --print-requires --print-requires-private gstreamer-row-1.0",
        PKG_CONFIG_PATH=from_clone.libdir / "pkgconfig",
    )
    assert {line.split()[0] for line in required.splitlines()} == {"gstreamer-1.0", "gio-2.0"}


@pytest.mark.parametrize("prefix", ["/usr", "/usr/local", "~/.local"])
def test_python_searches_where_the_package_goes(prefix, tmp_path, use):
    prefix = prefix.replace("~", str(tmp_path))
    script = quote(PROJECT / "plugin/python/install-dirs.py")
    folder = use(f"{PYTHON} {script} {quote(prefix)} '' lib").splitlines()[0]
    searched = use(
        f"{PYTHON} -c 'import site; "
        "print(*site.getsitepackages(), site.getusersitepackages(), sep=chr(10))'"
    )
    assert folder.startswith(f"{prefix}/lib/")
    assert folder in searched.splitlines()


def test_only_the_sql_package_depends_on_database_clients(packages, use):
    def depends(name):
        field = use(f"dpkg-deb --field {quote(packages[name])} Depends")
        return {each.split()[0] for each in field.split(",")}

    assert {"gstreamer1.0-tools", "libgstreamer1.0-0"} <= depends("rowjoin")
    assert "python3-gi" not in depends("rowjoin")
    assert not [name for name in depends("rowjoin") if re.search("pq|curl|sql", name)]
    assert {"rowjoin", "libpq5", "libsqlite3-0"} <= depends("rowjoin-sql")
    assert "libcurl4" in use(f"dpkg-deb --field {quote(packages['rowjoin'])} Recommends")


def test_the_package_runs_ldconfig_and_states_its_licence(packages, from_packages, use):
    assert "ldconfig" in use(f"dpkg-deb --info {quote(packages['rowjoin'])} triggers")
    assert "LGPL-2.1+" in (from_packages.prefix / "share/doc/rowjoin/copyright").read_text()
