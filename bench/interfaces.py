"""Each command through each interface, as whole processes. Give a small input first: it is run once more to compile.

usage: python bench/interfaces.py WORK_FOLDER INPUT...
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import BIN, DT, measure

import dt

work, *inputs = map(Path, sys.argv[1:])
plain, full, tables, bow, lines = (str(work / name) for name in ("plain", "full", "tables", "bow", "lines.txt"))
SUBMIT = [BIN / "spark-submit", "--master", "local[*]", "--conf", "spark.ui.enabled=false"]
JOBS = Path(__file__).parent.parent / "jobs"

Ways = list[list[object]]


def ways(command: str, arguments: list[str], python: str, script: str | None = None) -> Ways:
    """As a command, from Python and, where there is a script, through spark-submit."""
    name, *words = command.split()
    found = [[DT, name, *words, *arguments], [sys.executable, "-c", f"import dt; {python}"]]
    return [*found, [*SUBMIT, JOBS / f"{script}.py", *words, *arguments]] if script else found


def writing(command: str, verb: str, source: str, output: str, script: str | None = None, keywords: str = "") -> Ways:
    python = f"dt.{verb}({source!r}, {output!r}, overwrite=True, {keywords})"
    return ways(command, [source, "-o", output, "--overwrite"], python, script)


def asking(name: str, *arguments: str, script: str | None = None) -> Ways:
    return ways(name, list(arguments), f"dt.{name}(*{arguments})", script)


def jobs(input: str) -> Iterator[tuple[str, Ways]]:
    def out(name: str) -> str:
        return str(work / name)

    yield "preview", asking("preview", input, script="preview")
    yield "build", writing("build", "build", input, plain, "build")
    yield "build --full", writing("build --full", "build", input, full, "build", "full=True")
    yield "merge", writing("merge", "merge", plain, out("merged"), "merge")
    yield "phrases", asking("phrases", input, script="phrases")
    yield "senses, all", ways("senses", [full, "--overwrite"], f"dt.add_senses({full!r}, overwrite=True)", "senses")
    yield "export", writing("export", "export_jobimtext", plain, tables, "exporting")
    yield "import", writing("import", "import_jobimtext", tables, out("imported"), "importing")
    yield "space bow", writing("space bow", "build_bow", input, bow, "space")
    yield "parse", writing("parse --parser sogaard", "parse", input, out("parsed"), "parse", "parser='sogaard'")
    training = f"dt.train('sogaard', {input!r}, {out('parser')!r}, overwrite=True)"
    yield "train", ways("train sogaard", [input, "-o", out("parser"), "--overwrite"], training)
    smoothing = f"dt.smooth({[plain, bow]}, {out('smoothed')!r}, overwrite=True)"
    yield "smooth", ways("smooth", [plain, bow, "-o", out("smoothed"), "--overwrite"], smoothing)

    frequencies = dt.Thesaurus.open(full).frequencies()
    a, b = sorted(filter(str.isalpha, frequencies), key=frequencies.__getitem__)[-150:-148]
    for name in ("similar", "contexts", "examples", "senses"):
        yield name, asking(name, full, a)
    for name in ("explain", "contrast"):
        yield name, asking(name, full, a, b)
    yield "expand", ways("expand", [full, a, b], f"dt.expand({full!r}, {[a, b]})")
    yield "compare", asking("compare", plain, out("imported"))
    Path(lines).write_text("".join(f"{example.text}\n" for example in dt.examples(full, a, n=100)), "utf-8")
    yield "disambiguate", ways("disambiguate", [full, a, lines], f"dt.disambiguate({full!r}, {a!r}, open({lines!r}))")
    yield "synonyms", asking("synonyms", full)
    yield "export --format solr", writing("export --format solr", "export_solr", full, out("synonyms.txt"))
    yield "info", ways("info", [full], f"dt.open_model({full!r}).manifest")
    shutil.copytree(full, out("shared"), dirs_exist_ok=True)
    yield "drop-text", [[DT, "drop-text", out("shared")], [sys.executable, "-c", f"import dt; dt.drop_text({full!r})"]]
    shutil.rmtree(out("shared"))


work.mkdir(parents=True, exist_ok=True)
for _, commands in jobs(str(inputs[0])):
    measure(*commands[0])
print("| input | job | command | Python | spark-submit |\n|---|---|---|---|---|")
for input in inputs:
    for job, commands in jobs(str(input)):
        seconds = " | ".join(f"{measure(*command).seconds:.2f}" for command in commands)
        print(f"| {input.name} | {job} | {seconds} |", flush=True)
