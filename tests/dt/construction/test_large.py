"""What only large builds do: save each task's work, and split the hottest terms and features. Here, all are large."""

import os
import pickle
from collections import Counter

import numpy as np
import pytest

import dt
from dt.construction.stages.blocks import Candidates, Counted
from dt.construction.stages.count import Count
from dt.construction.stages.prune import Prune
from dt.construction.stages.total import Total
from dt.engines import packing, saving
from tests import naive
from tests.dt.construction.test_building import check_random_case

OPTIONS = {"tokenizer": "whitespace", "partitions": 12, "task_memory": 1, "features_per_term": 5}


@pytest.fixture(autouse=True)
def large(monkeypatch):
    monkeypatch.setattr("dt.construction.layout.LARGE_ROWS", 0)
    monkeypatch.setattr("dt.construction.counting.COMMON_WORDS", 30)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """`the` stands beside every word, in twelve files that are padded to a task each."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("large")
    lines = [[f"w{a}", "the", f"w{b}"] for a, b in rng.integers(0, 500, (12_000, 2))]
    for number in range(12):
        content = "".join(" ".join(line).ljust(300) + "\n" for line in lines[number::12])
        (folder / f"{number}.txt").write_text(content)
    return folder, naive.thesaurus(*naive.count(lines, ["bigram", "trigram"]), features_per_term=5)


@pytest.mark.parametrize("seed", range(12))
def test_random_corpora_and_settings(seed, tmp_path):
    check_random_case(seed, tmp_path)


def test_on_spark(tmp_path, spark):
    check_random_case(1, tmp_path, spark=spark)


def test_the_filters_are_reported_as_in_a_small_build_and_a_merge_changes_nothing(corpus, tmp_path, monkeypatch):
    folder, expected = corpus
    large = dt.build(folder, tmp_path / "large", **OPTIONS)
    naive.assert_same(tmp_path / "large", expected)
    dt.merge([tmp_path / "large"], tmp_path / "merged", features_per_term=5, partitions=3)
    naive.assert_same(tmp_path / "merged", expected)
    monkeypatch.undo()
    assert large.manifest["dropped"] == dt.build(folder, tmp_path / "small", **OPTIONS).manifest["dropped"]


def test_no_task_gets_all_rows_of_the_hottest_feature_or_term(corpus, tmp_path, monkeypatch):
    rows = {Total: Counter(), Prune: Counter()}
    for stage, seen in rows.items():

        def counting(self, part, blocks, run=stage.__call__, seen=seen):
            blocks = list(blocks)
            seen[part] += sum(len(block.counts) for block in blocks if isinstance(block, Counted))
            for block in (block for block in blocks if isinstance(block, Candidates)):
                seen[part] += block.pairs.terms.to_list().count("the")
            return run(self, part, iter(blocks))

        monkeypatch.setattr(stage, "__call__", counting)

    def most(output):
        dt.build(corpus[0], tmp_path / output, features="bigram", **OPTIONS)
        found = [max(seen.values()) for seen in rows.values()]
        for seen in rows.values():
            seen.clear()
        return np.array(found)

    split = most("large")
    monkeypatch.setattr("dt.construction.layout.LARGE_ROWS", 1e9)
    assert (split < [0.5, 0.2] * most("small")).all()


def failing_at(monkeypatch, stage, failing):
    """The parts that the stage is run on from now. One of them fails once."""
    ran, run, failures = [], stage.__call__, [failing]

    def call(self, part, blocks):
        if part in failures:
            failures.clear()
            raise KeyboardInterrupt
        ran.append(part)
        return run(self, part, blocks)

    monkeypatch.setattr(stage, "__call__", call)
    return ran


@pytest.mark.parametrize("stage", [Count, Total, Prune])
def test_a_stopped_build_runs_only_the_tasks_that_it_had_not_finished(corpus, tmp_path, monkeypatch, stage):
    folder, expected = corpus
    ran = failing_at(monkeypatch, stage, 8)
    with pytest.raises(KeyboardInterrupt):
        dt.build(folder, tmp_path / "m", keep_text=True, **OPTIONS)
    label = stage.__name__.lower()
    done = {int(mark.stem[-5:]) for mark in (tmp_path / ".m.draft/work/done/tasks").glob(f"{label}-*")}
    ran.clear()
    monkeypatch.setattr("dt.engines.resources.cores", lambda: 5)  # on another machine
    model = dt.build(folder, tmp_path / "m", keep_text=True, **OPTIONS)
    assert done >= set(range(8)) and sorted(ran) == sorted(set(range(12)) - done)
    naive.assert_same(tmp_path / "m", expected)
    assert model.manifest["rows"]["sentences"] == 12_000
    assert os.listdir(tmp_path) == ["m"]


def test_a_build_that_now_asks_for_smaller_tasks_counts_afresh(corpus, tmp_path, monkeypatch):
    folder, expected = corpus
    failing_at(monkeypatch, Total, 2)
    with pytest.raises(KeyboardInterrupt):
        dt.build(folder, tmp_path / "m", **OPTIONS | {"partitions": 3})
    dt.build(folder, tmp_path / "m", **OPTIONS)
    assert len(os.listdir(tmp_path / "m/counts")) == 12
    naive.assert_same(tmp_path / "m", expected)


def test_finished_tasks_are_not_trusted_if_the_input_is_dealt_out_otherwise(corpus, tmp_path, monkeypatch):
    folder, expected = corpus
    failing_at(monkeypatch, Count, 4)
    with pytest.raises(KeyboardInterrupt):
        dt.build(folder, tmp_path / "m", **OPTIONS)
    monkeypatch.setattr("dt.engines.corpus._balanced", lambda pieces, *_: [[piece] for piece in reversed(pieces)])
    dt.build(folder, tmp_path / "m", **OPTIONS)
    naive.assert_same(tmp_path / "m", expected)


def test_blocks_that_a_power_cut_lost_are_missed(corpus, tmp_path, monkeypatch):
    failing_at(monkeypatch, Count, 4)
    with pytest.raises(KeyboardInterrupt):
        dt.build(corpus[0], tmp_path / "m", **OPTIONS)
    next(tmp_path.glob(".m.draft/**/blocks/count/00000-*")).write_bytes(b"")
    with pytest.raises(dt.DtError, match="cut short"):
        dt.build(corpus[0], tmp_path / "m", **OPTIONS)


def test_a_draft_cannot_hold_code(tmp_path):
    class Planted:
        def __init__(self, *call):
            self.call = call

        def __reduce__(self):
            return self.call

    for call in ((os.mkdir, (str(tmp_path / "made"),)), (saving.some_parts, (None, 0, 0)), (Prune, (1, 2, 3))):
        with pytest.raises(pickle.UnpicklingError, match="no place in a block"):
            packing.unpack(packing.pack(Planted(*call)))
    assert not os.listdir(tmp_path)
