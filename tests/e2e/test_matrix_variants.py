"""Sparse, block-scaled, narrow and two-block matrix instructions, on simulated GPUs."""

import pytest

from matrix_chips import GFX12, GFX950, SM_120, check_rates, emulated, one_unit, table
from support import merged, profile, sweep

# A simulated launch is only 2,000 cycles long, so its start and end must cost little.
BRIEF = {name: {"latency": 1} for name in ("cluster_barrier", "cluster_release")}
CHIPS = {
    "sm_100": profile("blackwell", device={"matrix_latency": 8, "movement": BRIEF}),
    "sm_120": one_unit("ada", "sm_120", matrix=profile("ada")["device"]["matrix"] | SM_120),
    "gfx942": one_unit("cdna3"),
    "gfx950": one_unit("cdna3", "gfx950", matrix=GFX950, fnuz=False),
    "gfx1200": one_unit("rdna3", "gfx1200", matrix=GFX12),
}
RATES = {
    "sm_100": table(
        "mma.tcgen05",
        """m128n256k32.s8.s32 16384  m128n256k32.e3m2.f32 16384  m128n256k32.e2m3.f32 16384
        m128n256k32.e2m1.f32 16384  m128n256k32.e4m3.f32.mx 16384  m128n256k32.e5m2.f32.mx 16384
        m128n256k32.e3m2.f32.mx 16384  m128n256k32.e2m3.f32.mx 16384  m128n256k64.e2m1.f32 32768
        m128n256k64.e2m1.f32.nvfp4 32768  m128n256k32.f16.f32.sparse 16384
        m128n256k32.bf16.f32.sparse 16384  m128n256k16.tf32.f32.sparse 8192
        m128n256k64.s8.s32.sparse 32768  m128n256k64.e4m3.f32.sparse 32768
        m128n256k64.e4m3.f32.sparse.mx 32768  m128n256k128.e2m1.f32.sparse 65536
        m128n256k128.e2m1.f32.sparse.nvfp4 65536  m256n256k16.f16.f32.pair 8192
        m256n256k16.bf16.f32.pair 8192  m256n256k8.tf32.f32.pair 4096  m256n256k32.s8.s32.pair 16384
        m256n256k32.e4m3.f32.pair 16384  m256n256k32.e4m3.f32.mx.pair 16384
        m256n256k64.e2m1.f32.pair 32768  m256n256k64.e2m1.f32.nvfp4.pair 32768
        m256n256k32.f16.f32.sparse.pair 16384  m256n256k64.e4m3.f32.sparse.pair 32768
        m256n256k128.e2m1.f32.sparse.nvfp4.pair 65536""",
    ),
    "sm_120": table(
        "mma.sync",
        """m16n8k32.e4m3.f32.mx 2048  m16n8k32.e5m2.f32.mx 2048  m16n8k32.e3m2.f32.mx 2048
        m16n8k32.e2m3.f32.mx 2048  m16n8k64.e2m1.f32.nvfp4 4096  m16n8k64.e4m3.f32.sparse.mx 4096
        m16n8k128.e2m1.f32.sparse 8192  m16n8k128.e2m1.f32.sparse.nvfp4 8192""",
    ),
    "gfx942": table(
        "mma.mfma",
        """m16n16k32.f16.f32.sparse 4096  m16n16k32.bf16.f32.sparse 4096
        m16n16k64.s8.s32.sparse 8192  m16n16k64.e4m3.f32.sparse 8192
        m16n16k64.e5m2.f32.sparse 8192""",
    ),
    "gfx950": table(
        "mma.mfma",
        """m16n16k128.e2m3.f32 8192  m16n16k128.e3m2.f32 8192  m16n16k128.e4m3.f32.mx 8192
        m16n16k128.e5m2.f32.mx 8192  m16n16k128.e2m3.f32.mx 8192  m16n16k128.e3m2.f32.mx 8192
        m16n16k128.e2m1.f32.mx 8192  m32n32k64.e2m1.f32.mx 8192  m16n16k64.f16.f32.sparse 8192
        m16n16k64.bf16.f32.sparse 8192  m16n16k128.s8.s32.sparse 16384
        m16n16k128.e4m3.f32.sparse 16384  m16n16k128.e5m2.f32.sparse 16384""",
    ),
    # A work-group processor has two CUs.
    "gfx1200": table(
        "mma.wmma.m16n16k32",
        """f16.f32.sparse 4096  bf16.f32.sparse 4096  s8.s32.sparse 8192  s4.s32.sparse 8192
        e4m3.f32.sparse 8192  e5m2.f32.sparse 8192""",
    ),
}
PAIR = "mma.tcgen05.m256n256k16.f16.f32.pair"


@pytest.mark.sweep
@pytest.mark.parametrize("chip", CHIPS)
def test_each_reaches_its_rate_and_has_a_ceiling(machine, chip):
    rates = RATES[chip]
    run = machine.simulate(CHIPS[chip]).quick(",".join(rates))
    for key in run.keys_with("match", "measured") - rates.keys() - {"compute_units"}:
        del run.device["findings"][key]  # those that could stand in
    check_rates(run, CHIPS[chip], "mma.", rates)
    assert emulated(run) == set()
    for key in rates:
        # These shapes, and the simulated gfx950's FP6 and FP4, run at the rate of 8 bits.
        half = "k32.e2m1" in key or "k32.s4" in key
        half = half or (chip == "gfx950" and key.split(".")[3] in ("e2m3", "e3m2", "e2m1"))
        assert run[key]["fraction"] == pytest.approx(0.5 if half else 1, rel=0.015), key


def test_two_blocks_share_an_instruction(machine):
    run = machine.simulate(CHIPS["sm_100"]).quick(f"{PAIR},{PAIR}.latency")
    assert (run.status, run[PAIR]["verdict"]) == (0, "match")
    assert run[PAIR]["per_clock_per_unit"] == pytest.approx(8192, rel=0.015)
    assert run[f"{PAIR}.latency"]["measured"] == pytest.approx(128 + 8, rel=0.02)


def test_sparse_fp4_is_not_tried_on_a_chip_whose_sparsity_is_unknown(machine):
    chip = profile("blackwell", device={"arch": "sm_109"}, driver={"reports": {"minor": 9}})
    run = machine.simulate(chip).quick("mma.tcgen05.*.e2m1.f32.sparse*", "--skip", "*.latency")
    reasons = [f["reason"] for key, f in run.device["findings"].items() if "e2m1.f32.sparse" in key]
    assert reasons == ["not known to be defined on sm_109"] * 3


def test_two_blocks_need_two_units(machine):
    run = machine.simulate(one_unit("blackwell")).quick(PAIR)
    assert (run.status, run[PAIR]["verdict"]) == (0, "unsupported")


FAULTS = {
    "tcgen05 scales": ("sm_100", "mma.tcgen05.m128n256k64.e2m1.f32.nvfp4", "ignores_scales"),
    "tcgen05 metadata": ("sm_100", "mma.tcgen05.m128n256k32.f16.f32.sparse", "ignores_metadata"),
    "tcgen05 peer": ("sm_100", PAIR, "ignores_peer"),
    "sync scales": ("sm_120", "mma.sync.m16n8k32.e4m3.f32.mx", "ignores_scales"),
    # A quarter of the sum is also what the FNUZ encoding gives.
    "mfma scales": ("gfx950", "mma.mfma.m16n16k128.e4m3.f32.mx", "ignores_scales"),
    "mfma metadata": ("gfx942", "mma.mfma.m16n16k32.f16.f32.sparse", "ignores_metadata"),
    "wmma metadata": ("gfx1200", "mma.wmma.m16n16k32.f16.f32.sparse", "ignores_metadata"),
}


@pytest.mark.parametrize("name", sweep(FAULTS, ["tcgen05 peer", "mfma scales", "wmma metadata"]))
def test_a_unit_that_ignores_part_of_an_instruction_gives_no_figure(machine, name):
    chip, key, fault = FAULTS[name]
    run = machine.simulate(merged(CHIPS[chip], {"device": {fault: 1}})).quick(key)
    assert (run.status, run.keys_with("error")) == (3, {key})
    assert ("disagree" if fault == "ignores_peer" else "output is wrong") in run[key]["reason"]


@pytest.mark.sweep
def test_skipped_tcgen05_products_give_no_figure(machine):
    chip = merged(CHIPS["sm_100"], {"driver": {"faults": [{"do": "lazy", "on": "mma_queued"}]}})
    key = "mma.tcgen05.m128n256k32.s8.s32"
    run = machine.simulate(chip).quick(key)
    assert (run.status, run.keys_with("error")) == (3, {key})
    assert "output is wrong" in run[key]["reason"]


NUMERICS = {
    "tcgen05.numerics.e3m2": "sm_100",
    "tcgen05.numerics.e2m1": "sm_100",
    "tcgen05.numerics.e2m3.mx": "sm_100",
    "tcgen05.numerics.tf32.sparse": "sm_100",
    "tcgen05.numerics.e2m1.sparse.nvfp4.pair": "sm_100",
    "sync.numerics.e2m1.nvfp4": "sm_120",
    "sync.numerics.f16.sparse": "sm_120",
    "sync.numerics.e4m3.sparse.mx": "sm_120",
    "sync.numerics.e2m1.sparse.mx": "sm_120",
    "mfma.numerics.bf16.sparse": "gfx942",
    "mfma.numerics.e5m2.sparse": "gfx942",
    "mfma.numerics.f16.sparse": "gfx950",
    "mfma.numerics.e4m3.sparse": "gfx950",
    "mfma.numerics.e2m3.mx": "gfx950",
    "wmma.numerics.f16.sparse": "gfx1200",
    "wmma.numerics.e4m3.sparse": "gfx1200",
    "wgmma.numerics.e4m3.sparse": "sm_90",
}
USUAL = ["sync.numerics.e2m1.sparse.mx", "mfma.numerics.f16.sparse", "mfma.numerics.e2m3.mx"]


@pytest.mark.parametrize("name", sweep(NUMERICS, USUAL))
def test_numerics_reach_the_unit_through_each_layout(machine, name):
    chip = CHIPS.get(NUMERICS[name], one_unit("hopper"))
    adder = {"numerics": {"*": {"block": 4, "fraction_bits": 24}}}
    expected = {"fraction_bits": 24, "rounding": 0, "products_per_block": 4, "subnormal_inputs": 1}
    machine.simulate(merged(chip, {"device": adder}))
    run = machine.quick(",".join(f"mma.{name}.{key}" for key in expected))
    assert {key: run[f"mma.{name}.{key}"]["measured"] for key in expected} == expected


@pytest.mark.parametrize(
    ("base", "key", "note"),
    [
        ("hopper", "sync.numerics.e4m3", "hides the truncation that FP8 has in wgmma"),
        ("hopper", "sync.numerics.f16", None),
        ("ada", "sync.numerics.e4m3", None),
    ],
)
def test_an_emulated_instructions_numerics_say_so(machine, base, key, note):
    key = f"mma.{key}.fraction_bits"
    reason = machine.simulate(one_unit(base)).quick(key)[key]["reason"]
    assert note in reason if note else "emulated" not in reason
