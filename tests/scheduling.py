"""A pytest plugin that shares the tests out among pytest-xdist's workers, so that costly fixtures are made once."""

import gc
from pathlib import Path

import pytest

from dt.engines.resources import cores

MOST_WORKERS = 4  # more would only wait for the Spark group

# These start first, so that no worker is left alone with a long group at the end.
LONGEST = [
    "tests/test_docs.py",  # its demo compiles most kernels, which Spark's workers would each compile for themselves
    "tests/test_cluster.py",
    "spark",
    "tests/test_installed.py",
    "tests/dt/engines/test_connect.py",
    "tests/jobs/explorer",
]


def pytest_xdist_auto_num_workers(config):
    """Folders run side by side. Single files start sooner without workers."""
    has_folder = any(Path(config.invocation_params.dir, argument).is_dir() for argument in config.args)
    return min(cores(), MOST_WORKERS) if has_folder and cores() > 1 else 0


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        for item in items:
            item.add_marker(pytest.mark.xdist_group(_group(item)))
        ranks = {group: rank for rank, group in enumerate(LONGEST)}
        items.sort(key=lambda item: ranks.get(_group(item), len(ranks)))


def _group(item):
    """Tests that share fixtures: the users of the Spark session, the explorer's, and otherwise those of one file."""
    if any(mark.kwargs.get("session") for mark in item.iter_markers("spark")):
        return "spark"
    file = item.nodeid.partition("::")[0]
    return "tests/jobs/explorer" if file.startswith("tests/jobs/explorer/") else file


def pytest_collection_finish():
    """The naive implementations make millions of tuples, and each collection would walk all that is imported."""
    gc.freeze()
    gc.set_threshold(100_000)
