"""Built from a git URL, installed and packaged, and then used away from the checkout."""

import json
import os
import pty
import select
import subprocess
import tempfile
from pathlib import Path

import pytest

from installing import make_origin, sh
from support import ROOT, icd, need, wait_until

pytestmark = pytest.mark.xdist_group("install")


@pytest.fixture(scope="module")
def place():
    """Three installations that anyone may read, and no source or build tree."""
    for tool in ("git", "dpkg-shlibdeps", "file"):
        need(tool)
    with tempfile.TemporaryDirectory() as name:
        place = Path(name)
        place.chmod(0o755)
        make_origin(place)
        sh(
            """git clone -q "file://$PWD/origin" clone && cd clone
            cmake -B build -DCMAKE_BUILD_TYPE=None && cmake --build build -j 2
            cmake --install build --prefix ../installed
            (cd build && cpack) && mv build/*.deb build/*.tar.gz ..
            cd .. && rm -rf origin clone
            dpkg-deb -x *.deb root && mv root/usr deb
            mkdir tar && tar -xf *.tar.gz -C tar --strip-components=1""",
            place,
        )
        yield place


@pytest.mark.parametrize("prefix", ["installed", "deb", "tar"])
def test_an_ordinary_user_with_a_read_only_home_measures(place, prefix):
    home = place / "home"
    home.mkdir(0o555, exist_ok=True)
    (place / "tmp").mkdir(exist_ok=True)
    (place / "tmp").chmod(0o1777)
    env = {
        "HOME": str(home),
        "TMPDIR": f"{place}/tmp",
        "PATH": os.environ["PATH"],
        "OCL_ICD_VENDORS": icd("pocl"),
    }

    def gpugauge(*arguments):
        command = [place / prefix / "bin/gpugauge", *arguments, "--format", "json"]
        user = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
        return json.loads(subprocess.check_output(command, env=env, cwd=home, **user))

    (device,) = gpugauge("run", "--quick", "--only", "warp_size,alu.fp32")["devices"]
    assert device["findings"]["alu.fp32"]["measured"] > 0
    files = [Path(entry["file"]) for entry in gpugauge("db", "list")]
    assert [file.name for file in files] == sorted(p.name for p in (ROOT / "results").iterdir())
    assert all(file.is_relative_to(place / prefix) for file in files)
    assert list(home.iterdir()) == []


def test_the_package_names_what_it_needs(place):
    fields = sh("dpkg-deb --field *.deb Depends Recommends", place)
    assert all(name in fields for name in ("libjansson", "libc6", "gnuplot"))


@pytest.mark.parametrize(
    "build",
    [
        "cc -std=c99 -Wall -Werror $E/devices.c -o devices $(pkg-config --cflags --libs gpugauge)",
        "c++ -x c++ $E/devices.c -o devices $(pkg-config --cflags --libs gpugauge)",
        "cmake -S $E -B . -DCMAKE_PREFIX_PATH=$P && cmake --build .",
    ],
    ids=["pkg-config", "c++", "cmake"],
)
def test_the_example_builds_against_the_installed_library(place, tmp_path, build):
    need("pkg-config")
    prefix = place / "tar"
    libraries = next(prefix.rglob("libgpugauge.so")).parent
    out = sh(
        f"{build}; LD_LIBRARY_PATH={libraries} ./devices opencl0",
        tmp_path,
        P=str(prefix),
        E=f"{prefix}/share/doc/gpugauge/examples",
        PKG_CONFIG_PATH=f"{libraries}/pkgconfig",
        OCL_ICD_VENDORS=icd("pocl"),
    )
    assert "(reported)\nAfter measuring:\n  warp_size: 1 (measured)\n" in out


def test_the_man_page_has_every_option(place):
    need("man")
    page = sh("man --warnings -l deb/share/man/man1/gpugauge.1", place, MANWIDTH="200", LC_ALL="C")
    assert "warning" not in page
    for command in ("run", "diff", "export", "db", "plot"):
        words = sh(f"deb/bin/gpugauge {command} --help", place).split()
        assert {word for word in words if word.startswith("--")} <= set(page.split()) | {"--help"}


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_the_tab_key_completes(place, tmp_path, shell):
    """A function of the program's name writes down each line as it was completed."""
    share = place / "deb/share"
    setup = {
        "bash": f"source {share}/bash-completion/completions/gpugauge",
        "zsh": f"fpath+={share}/zsh/vendor-completions; autoload compinit; compinit -u -D",
    }
    lines = {
        "expo\t--to alp\tsav\t": "export --to alpaka saved.json",
        "run --base\tsav\t": "run --baseline saved.json",
        "run --only clock,launch_l\t": "run --only clock,launch_latency",
        "show --format ju\t": "show --format junit",
        "db loo\t": "db lookup",
    }
    (tmp_path / "saved.json").touch()
    real = place / "deb/bin/gpugauge"
    typed = [
        setup[shell],
        f'gpugauge() {{ if [[ $1 == probes ]]; then {real} probes; else echo "$*" >>log; fi; }}',
        *(f"gpugauge {line}" for line in lines),
        "exit",
    ]
    ours, theirs = pty.openpty()
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "TERM": "xterm"}
    command = ["setsid", "-wc", need(shell), "--norc" if shell == "bash" else "-f", "-i"]
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=env, cwd=tmp_path
    ) as process:
        screen = bytearray()

        def prompts():
            """Both shells turn on bracketed paste when they are ready for a line."""
            while select.select([ours], [], [], 0)[0]:
                screen.extend(os.read(ours, 4096))
            return screen.count(b"\033[?2004h")

        try:
            for count, line in enumerate(typed):
                wait_until(lambda count=count: prompts() > count)
                os.write(ours, f"{line}\n".encode())
            wait_until(lambda: prompts() and process.poll() is not None)
        finally:
            os.close(ours)
            os.close(theirs)
    logged = (tmp_path / "log").read_text().replace("=", " ").splitlines()
    assert logged == list(lines.values())
