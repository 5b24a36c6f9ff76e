"""Compiling the product's OpenCL kernels with Intel's offline compiler, and reading the result."""

import functools
import inspect
import json
import re
import subprocess
import tempfile

from cache import cached
from machine_code import KERNEL_TOOL, Compiled, Instruction, Kernel, output_of
from support import TOOLS, need

# A chip of each architecture, by the compiler's name for it.
CHIPS = {
    "xe-hpg": "acm-g10",
    "xe-hpc": "pvc",
    "xe-lpg": "mtl-h",
    "xe-lpgplus": "arl-h",
    "xe2-hpg": "bmg-g21",
    "xe2-lpg": "lnl-m",
    "xe3-lpg": "ptl-h",
}
# What host/device/opencl_query.c gives such a GPU.
OPTIONS = "-cl-std=CL3.0 -DHAS_FMA -DHAS_SUB_GROUPS"


def ocloc(*arguments, folder=None):
    """It needs a newer C library than the system's, and so runs under its own loader."""
    libraries = need(TOOLS / "ocloc/lib/x86_64-linux-gnu")
    command = [libraries / "ld-linux-x86-64.so.2", "--library-path", libraries]
    command += [next((TOOLS / "ocloc/bin").glob("ocloc*")), *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def run_compiler(chip, source, folder):
    """The listing is a line with each kernel's name, and then its code."""
    (folder / "kernel.cl").write_text(source)
    arguments = ["-q", "-file", "kernel.cl", "-device", chip, "-options", OPTIONS]
    done = ocloc("compile", *arguments, "-output", "kernel", "-output_no_suffix", folder=folder)
    if done.returncode or not (folder / "kernel.bin").exists():
        return [False, done.stdout + done.stderr]
    ocloc("disasm", "-file", "kernel.bin", "-dump", "parts", "-device", chip, folder=folder)
    parts = sorted((folder / "parts").glob(".text.*.asm"))
    listing = "".join(f"kernel {part.name[6:-4]}\n{part.read_text()}" for part in parts)
    return [True, done.stdout + done.stderr, listing, (folder / "parts/.ze_info").read_text()]


def compile_source(chip, source):
    version = need(TOOLS / "ocloc/.installed").read_text()
    inputs = [version, inspect.getsource(run_compiler), OPTIONS, chip, source]
    return Compiled(*cached(inputs, lambda folder: run_compiler(chip, source, folder)))


@functools.cache
def programs(arch):
    """Those that the product would build, given the extensions that Intel's driver has there."""
    with tempfile.TemporaryDirectory() as folder:
        query = ocloc("query", "CL_DEVICE_EXTENSIONS", "-device", CHIPS[arch], folder=folder)
    assert "cl_intel_subgroups" in query.stdout
    listed = json.loads(output_of(KERNEL_TOOL, "list", "opencl", "gpu", arch, query.stdout.strip()))
    return list({(p["source"], p["kernel"]): p for p in reversed(listed)}.values())[::-1]


def read_code(text):
    """An instruction's address is its line, since only their order matters."""
    lines = text.splitlines()
    labels = {line[:-1]: at for at, line in enumerate(lines) if re.fullmatch(r"L\d+:", line)}
    for at, line in enumerate(lines):
        if match := re.match(r"(?:\(\S+\))?\s+([a-z][\w.]*)(.*)", line):
            named = re.findall(r"\bL\d+", match[2])
            jumps = named and match[1] in ("jmpi", "goto", "goto.b", "while")
            yield Instruction(at, match[1], match[2], labels[named[-1]] if jumps else None)


def kernel_of(arch, program):
    built = compile_source(CHIPS[arch], program["source"])
    assert built.works, (program["probe"], built.log)
    name = program["kernel"]
    (code,) = re.findall(rf"^kernel {name}\n(.*?)(?=^kernel |\Z)", built.listing, re.M | re.S)
    notes = next(part for part in built.notes.split("\n  - name:") if part.split()[0] == name)
    head = program["source"].split("/*")[0]
    defines = {k: int(v) for k, v in re.findall(r"#define (\w+) (\d+)\n", head)}
    return Kernel(program["probe"], name, defines, built.log, list(read_code(code)), notes)
