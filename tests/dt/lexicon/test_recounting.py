"""Merging models whose found phrases differ, from their stored text."""

import json

import pytest

import dt


def lines(animal):
    places = ["river", "lake", "pond", "bay", "creek", "marsh", "shore", "bank"]
    return [f"the {place} has a {animal} , and a {animal} likes the {place} ." for place in places]


def build(folder, name, rows, **options):
    """Its manifest says that it has found phrases of its own, which would take much more text."""
    (folder / f"{name}.jsonl").write_text("".join(f"{row}\n" for row in rows))
    model = dt.build(folder / f"{name}.jsonl", folder / name, keep_text=True, skip_bad=True, **options)
    model.manifest["settings"]["found_phrases"] = name
    return model


def records(animal):
    return [json.dumps({"text": line}) for line in lines(animal)]


def test_the_first_builds_say_what_was_read_and_dropped(tmp_path):
    models = [build(tmp_path, "a", [*records("otter"), "{broken"]), build(tmp_path, "b", records("beaver"))]
    merged = dt.merge(models, tmp_path / "m").manifest
    assert merged["settings"]["find_phrases"]
    assert merged["inputs"] == [model.manifest["inputs"][0] for model in models]
    assert {record["format"] for record in merged["inputs"]} == {"jsonl"}
    skipped = {reason: count for reason, count in models[0].manifest["dropped"].items() if "pairs by" not in reason}
    assert skipped and skipped.items() <= merged["dropped"].items()


def test_a_function_as_a_source_is_named_as_the_obstacle(tmp_path):
    def first_word(terms):
        return [(term, terms[0]) for term in terms]

    models = [build(tmp_path, name, records(name), features=["bigram", first_word]) for name in ("otter", "beaver")]
    with pytest.raises(dt.DtError, match="has the source first_word, a function"):
        dt.merge(models, tmp_path / "m")
