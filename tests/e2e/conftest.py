import contextlib
import os

import pytest

from support import CACHE, Machine

# What scripts/test --fast runs, by file or by test: a path through each part of the program.
FAST = {
    "test_abi",
    "test_discovery",
    "test_export",
    "test_gate",
    "test_history",
    "test_layout",
    "test_library",
    "test_releases",
    "test_replay",
    "test_simulator",
    "test_a_healthy_card_passes_on_each_rocm",
    "test_a_limit_that_is_less_than_reported_is_still_caught",
    "test_each_kind_of_outlier_is_named",
    "test_pocl_under_the_sanitizers",
    "test_throttling_is_explained_with_its_reason",
    "test_two_partitions_make_one_level",
    "test_what_becomes_of_a_finding",
}


@pytest.fixture(scope="session")
def kernel_cache(tmp_path_factory):
    """One for all test processes, so that each kernel compiles once. The real drivers' own caches
    outlive it, since they go by the compiler's version as well as the source."""
    base = tmp_path_factory.getbasetemp()
    cache = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / "cache"
    cache.mkdir(exist_ok=True)
    for driver in ("pocl", "mesa_shader_cache"):
        (CACHE / driver).mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            (cache / driver).symlink_to(CACHE / driver)
    return cache


@pytest.fixture
def machine(tmp_path, kernel_cache):
    return Machine(tmp_path, kernel_cache)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.stem in FAST or item.originalname in FAST:
            item.add_marker(pytest.mark.fast)


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped")
    if skipped:
        terminalreporter.write_sep(
            "!", f"{len(skipped)} TESTS DID NOT RUN, for lack of tools", red=True, bold=True
        )
