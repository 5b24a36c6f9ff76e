"""The reader of results: other editors, damage, a seeded property test and the fuzz target."""

import copy
import json
import random
import subprocess

import pytest

from saved import ODD, device, exact, places, result, save, timed
from support import ROOT, need

REAL = json.loads(min((ROOT / "results").glob("llvmpipe*")).read_text())
FORMATS = ("table", "tap", "csv", "junit", "sheet", "markdown", "prometheus")


def shuffled(value, rng):
    if isinstance(value, dict):
        return {k: shuffled(value[k], rng) for k in rng.sample(list(value), len(value))}
    if isinstance(value, list):
        return [shuffled(item, rng) for item in value]
    return float(value) if type(value) is int and rng.random() < 0.5 else value


@pytest.mark.parametrize("seed", range(6))
def test_a_result_saved_again_reads_the_same(machine, seed):
    rng = random.Random(seed)
    edited = shuffled(REAL, rng)
    edited["added later"] = edited["devices"][0]["findings"]["clock"]["also"] = {"x": [1]}
    text = json.dumps(edited, indent=rng.choice([None, 4, "\t"]), ensure_ascii=seed % 2)
    path = machine.folder / "edited.json"
    path.write_text(
        text, "utf-8-sig" if seed < 4 else "utf-8", newline="\r\n" if seed % 3 else "\n"
    )
    save(machine, "first.json", REAL)
    for form in FORMATS:
        shown = [machine("show", name, "--format", form) for name in ("first.json", path)]
        assert shown[0] == shown[1]
    assert machine("diff", "first.json", path) == machine("diff", "first.json", "first.json")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "it is empty"),
        (json.dumps(REAL).encode()[:5001], "cut short"),
        (b'{"schema": 1, "devices": [nu', "cut short"),
        (b'{"schema": 1}\n<<<<<<<', "not valid JSON at line 2"),
        (json.dumps(REAL).encode("utf-16"), "UTF-16"),
        (b'{"schema": 7, "tool": {"name": "clpeak"}}', "clpeak wrote it"),
        (b'{"benchmarks": []}', "not a gpugauge result"),
        (b'{"schema": 2, "devices": []}', "version 2"),
        (b"[" * 100000, "not valid JSON"),
        (None, "larger than the limit of 64 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_command_names_what_is_wrong_with_a_file(machine, data, words):
    with (machine.folder / "bad.json").open("wb") as file:
        file.truncate(1 << 40) if data is None else file.write(data)
    good = save(machine, "good.json", result(device({})))
    for command in (["show"], ["diff", good], ["fleet"], ["run", "--baseline"]):
        run = machine(*command, "bad.json")
        assert (run.status, run.out) == (2, "")
        assert "bad.json" in run.err
        assert words in run.err


def test_a_result_reads_the_same_from_a_pipe(machine):
    name = save(machine, "first.json", REAL)
    with subprocess.Popen(["cat", name], cwd=machine.folder, stdout=subprocess.PIPE) as cat:
        assert machine("show", "/dev/stdin", stdin=cat.stdout) == machine("show", name)


def small_result(machine):
    """It has a part of every kind, and a diff inside."""
    findings = {"compute_units": exact(2, 8, "mismatch"), "alu.fp32": timed(9.5, clock=2)}
    one = device(findings, repeats=[findings], board={"ecc": True}, reported={"clock": 5})
    one |= {"restrictions": [{"kind": "mps", "detail": "d"}], "toolchain": {"extensions": "a b"}}
    one["coverage"] = {"checked": ["a"], "unchecked": {"b": "c"}}
    old = save(machine, "good.json", result(device({"alu.fp32": timed(20, clock=2)})))
    new = result(one, problems=["p"], host={"name": "n", "usable_cpus": 2})
    diff = machine("diff", old, save(machine, "new.json", new), "--format", "json")
    return new | {"baseline": json.loads(diff.out)}


@pytest.mark.parametrize("seed", range(4))
def test_any_value_anywhere_is_read_or_refused(machine, seed):
    rng, whole, statuses = random.Random(seed), small_result(machine), set()
    for _ in range(25):
        damaged = copy.deepcopy(whole)
        for holder, key in rng.sample(list(places(damaged)), 8):
            holder[key] = rng.choice(ODD)
        name = save(machine, "odd.json", damaged)
        runs = [machine("show", name, "--format", f) for f in FORMATS]
        assert len({run.status for run in runs}) == 1
        runs += [machine("diff", name, "new.json"), machine("diff", "new.json", name)]
        runs.append(machine("fleet", name, "new.json"))
        assert len({run.status == 2 for run in runs}) == 1
        assert all(run.status in range(4) and bool(run.err) == (run.status == 2) for run in runs)
        assert machine("explain", name, "*").status in range(4)
        statuses.add(runs[0].status)
        if runs[0].status != 2:
            assert json.loads(machine("show", name, "--format", "json").out) == damaged
    assert statuses > {2}


def test_a_field_from_a_later_release_is_carried_through_wherever_it_is(machine):
    whole = small_result(machine)
    findings = whole["devices"][0]["findings"]
    for holder, key in list(places([whole])):
        if isinstance(holder[key], dict) and holder[key] is not findings:
            holder[key]["added later"] = {"x": [1]}
    shown = machine("show", save(machine, "later.json", whole), "--format", "json")
    assert json.loads(shown.out) == whole


def test_the_fuzz_target_finds_nothing_in_a_short_run(machine):
    need("clang-22")
    (machine.folder / "corpus").mkdir()
    save(machine, "corpus/whole.json", small_result(machine))
    command = [ROOT / "scripts/fuzz", "corpus", "-seed=1", "-runs=20000"]
    done = subprocess.run(command, cwd=machine.folder, capture_output=True, text=True)
    assert (done.returncode, "Done 20000 runs" in done.stderr) == (0, True), done.stderr[-3000:]
