"""db list, lookup and add."""

import copy
import json
import random

import pytest

from saved import ODD, device, exact, places, result, save, without_figure
from support import ROOT, SCHEMA, icd, profile

INSTALLED = sorted((ROOT / "results").glob("*.json"))
MODELS = {
    "Maker H999 80GB HBM3": "sm_90",
    "Maker H999 PCIe": "sm_90",
    "Maker RTX 9070": "sm_120",
    "Maker RTX 9070 Ti": "sm_120",
    "Maker X900": "gfx942",
    "Maker X90": "gfx90a",
}
UUID = "0f0e0d0c-0b0a-0908-0706-050403020100"


def run_of(name, arch="sm_90", findings=None, **more):
    probes = {"p": {"version": 1, "seconds": 1, "raw": {}}}
    return result(device(findings or {}, name=name, arch=arch, probes=probes, **more))


def add(machine, document, *arguments):
    return machine("db", "add", save(machine, "run.json", document), *arguments)


def own(machine):
    return sorted((machine.folder / ".local/share/gpugauge/results").glob("*"))


def look_up(machine, *arguments):
    run = machine("db", "lookup", "--format", "json", *arguments)
    names = [entry["name"] for entry in json.loads(run.out) if entry["source"] == "own"]
    return run, {name.removeprefix("Maker ") for name in names}


@pytest.fixture
def stocked(machine):
    files = [save(machine, f"{i}.json", run_of(*model)) for i, model in enumerate(MODELS.items())]
    assert machine("db", "add", *files).status == 0
    return machine


def test_architectures_and_names_in_the_spellings_that_people_use(stocked):
    hopper, blackwell = {"H999 80GB HBM3", "H999 PCIe"}, {"RTX 9070", "RTX 9070 Ti"}
    for option, spellings, names in [
        (
            "--arch",
            "sm_90 sm_90a SM90 nvidia:90 nvidia:sm_90 Cuda:sm_90 9.0 90-real hopper",
            hopper,
        ),
        ("--arch", "sm_120f compute_120 12.0+PTX", blackwell),
        ("--arch", "gfx942 gfx942:xnack- Rocm:gfx942 amdgpu:gfx942:sramecc+:xnack- 942", {"X900"}),
        ("--arch", "gfx90a amd:90a CDNA2", {"X90"}),
        ("--arch", "90a", hopper | {"X90"}),
        ("--name", "h999", hopper),
        ("--name", "pcie_h999 H999-PCIe", {"H999 PCIe"}),
        ("--name", "rtx9070", blackwell),
        ("--name", "maker-rtx-9070", {"RTX 9070"}),
        ("--name", "X90", {"X90"}),
    ]:
        for spelling in spellings.split():
            run, found = look_up(stocked, option, spelling)
            assert (run.status, found) == (0, names), spelling
            assert ("models fit; choose one with --name" in run.err) or len(names) == 1
    assert look_up(stocked, "--arch", "sm_90", "--name", "maker")[1] == hopper
    assert [look_up(stocked, "--name", name)[0].status for name in ("H99", "", "*")] == [3] * 3
    assert look_up(stocked, "--arch", "sm_53")[0].status == 3


def test_a_table_lists_several_models_and_describes_one(stocked):
    findings = {"compute_units": exact(130, 132, "mismatch")}
    add(stocked, run_of("Maker H999 NVL", findings=findings, reported={"ecc": 1}))
    listed = stocked("db", "lookup", "--arch", "sm_90").out
    assert ("H999 NVL" in listed, "H999 PCIe" in listed, "warp_size" in listed) == (1, 1, 0)
    out = stocked("db", "lookup", "--name", "h999 nvl").out
    rows = {line.split()[0]: " ".join(line.split()[1:]) for line in out.splitlines()[3:]}
    assert rows["compute_units"].startswith("130 measured")
    assert "132" in rows["compute_units"]
    assert rows["ecc"] == "1 only reported"
    assert len(stocked.install_database()("db", "list").out.splitlines()) == 2 + len(MODELS) + len(
        INSTALLED
    )


def test_the_device_that_is_present_finds_its_own_model_only(stocked):
    stocked.simulate(profile("hopper", driver={"name": "Maker H999 PCIe", "count": 2}))
    run, found = look_up(stocked)
    assert (run.status, found, len(json.loads(run.out))) == (0, {"H999 PCIe"}, 1)
    run, found = look_up(stocked.simulate(profile("hopper", driver={"name": "Maker H999"})))
    assert (run.status, found) == (3, set())
    assert "others of its architecture: " in run.err
    assert look_up(stocked, "-d", "hip")[0].status == 3


def test_entries_that_share_a_file_are_all_found(machine):
    document = run_of("Maker H999")
    document["devices"].append(document["devices"][0] | {"id": "cuda1", "driver": "571"})
    (machine.folder / "mine").mkdir()
    save(machine, "mine/both.json", document)
    machine.simulate(profile("hopper", driver={"name": "Maker H999"}))
    run, _ = look_up(machine, "--folder", "mine")
    assert [entry["id"] for entry in json.loads(run.out)] == ["cuda0", "cuda1"]


def test_add_takes_out_what_names_the_machine(machine):
    words = f"node7.site.example: /home/ada/lib.so on node7 lost GPU-{UUID} at 0000:3B:00.0, 5 B/s"
    findings = {"clock": without_figure("error") | {"reason": words, "accepted": "ticket"}}
    document = run_of("../A <b>", findings=findings, uuid=UUID, pci_address="0000:3b:00.0")
    document["devices"][0]["board"] = {"ecc": True, "serial": "S123"}
    keys = ["beyond", "fault", "crash", "failure", "refusal", "per_thread_refusal"]
    document["devices"][0]["probes"]["p"]["raw"] = {"trials": [dict.fromkeys(keys, words)]}
    document |= {"host": {"name": "node7.site.example", "cpus": 2}, "baseline": {"old": UUID}}
    assert add(machine, document).status == 0
    (file,) = own(machine)
    assert file.name == "a-b.cuda-570-1.json"
    secrets = ["node7", "site", "ada", UUID[:8], "3b:00", "3B:00", "S123", "ticket"]
    assert [secret for secret in secrets if secret in file.read_text()] == []
    entry = json.loads(file.read_text())
    SCHEMA.validate(entry)
    assert entry["devices"][0]["findings"]["clock"]["reason"].endswith("[removed], 5 B/s")
    assert entry["devices"][0]["findings"]["warp_size"] == exact(32)


def test_add_never_overwrites_and_does_not_repeat(machine):
    assert add(machine, run_of("A")).out.startswith("Added")
    assert add(machine, run_of("A")).out.startswith("Already there")
    assert add(machine, run_of("A", findings={"compute_units": exact(2)})).status == 0
    assert [file.name for file in own(machine)] == ["a.cuda-570-1.2.json", "a.cuda-570-1.json"]
    assert add(machine, run_of("A"), "--folder", "other/place").status == 0
    assert look_up(machine, "--name", "a", "--folder", "other/place")[1] == {"A"}


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (run_of("A") | {"problems": ["interrupted"]}, "not whole: interrupted"),
        (run_of("A", findings={"warp_size": without_figure("error")}), "nothing was measured"),
        (run_of("A", restrictions=[{"kind": "unit_mask", "detail": "masked"}]), "masked"),
        (run_of("A", backend="../x"), "backend"),
        (run_of("Oclgrind Simulator"), "simulated"),
        (result(device({})), "no raw series"),
        (result(), "no device"),
        ({"schema": 1}, "not a gpugauge result"),
    ],
)
def test_add_refuses_and_then_adds_nothing(machine, document, words):
    files = [save(machine, "good.json", run_of("B")), save(machine, "bad.json", document)]
    run = machine("db", "add", *files)
    assert (run.status, run.out, own(machine)) == (2, "", [])
    assert "bad.json" in run.err
    assert words in run.err


@pytest.mark.parametrize("name", ["ada", "cdna3", "opencl_gpu"])
def test_a_simulated_run_is_refused_under_any_name(machine, name):
    machine.simulate(profile(name, driver={"name": "Real GPU"})).quick("warp_size")
    run = machine("db", "add", "result.json")
    assert (run.status, "simulated" in run.err, own(machine)) == (2, True, [])


def test_a_real_run_is_added_and_found_by_its_device(machine):
    measured = machine.opencl(icd("pocl")).quick("warp_size")
    assert machine("db", "add", "result.json").status == 0
    run, found = look_up(machine)
    assert (run.status, found) == (0, {measured.device["name"]})


@pytest.mark.parametrize("path", INSTALLED, ids=lambda path: path.stem)
def test_an_installed_entry_is_what_add_writes(machine, path):
    assert machine("db", "add", path).status == 0
    assert json.loads(own(machine)[0].read_text()) == json.loads(path.read_text())


@pytest.mark.parametrize("seed", range(3))
def test_a_figure_that_the_raw_series_do_not_give_is_refused(machine, seed):
    rng, document = random.Random(seed), json.loads(INSTALLED[seed].read_text())
    (one,) = document["devices"]
    one["findings"]["compute_units"]["measured"] = 999
    for _ in range(8):  # nor does damage to the series crash their analysis
        run = add(machine, document)
        assert (run.status, "compute_units" in run.err) == (2, True)
        raws = [record["raw"] for record in one["probes"].values() if record.get("raw")]
        for raw in raws[1:]:
            holder, key = rng.choice(list(places(raw)))
            holder[key] = copy.deepcopy(rng.choice(ODD))


def test_a_damaged_entry_is_named_and_the_others_are_shown(stocked):
    own(stocked)[0].write_text("{")
    run = stocked("db", "list")
    assert (run.status, "cut short" in run.err, "Maker X900" in run.out) == (2, True, True)
