"""Runs the tests of the rules against every mutant of the core's checks, on a copy."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from conformance.mutation.mutants import always_raising, instrument

ROOT = Path(__file__).parents[2]
EQUIVALENT = json.loads(Path(__file__).with_name("equivalent.json").read_text(encoding="utf-8"))
TARGET = 0.95
PYTEST = (
    "-m pytest -p conformance.mutation.worker -p no:cacheprovider -p no:faulthandler -q --tb=no --no-summary"
)
TESTS = ("conformance/validation", "conformance/extensions")
#: The packages that hold the checks of the 1.0 core, and those that the extensions share with it.
CORE = ("_api", "_idl", "_kernels", "_memory", "_runtime")


def instrumented_copy(folder):
    """Copy the project into `folder`, with the mutants in its core. Return where each one is."""
    for name in ("webcl", "spec", "conformance"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", folder)
    paths = [path for name in CORE for path in sorted((folder / "webcl" / name).glob("*.py"))]
    sources = {path: path.read_text(encoding="utf-8") for path in paths}
    raisers = set().union(*map(always_raising, sources.values()))
    places = {}
    for path, original in sources.items():
        source, lines = instrument(f"{path.parent.name}.{path.stem}", original, raisers)
        path.write_text(source, encoding="utf-8")
        places |= {mutant: f"{path.relative_to(folder)}:{line}" for mutant, line in lines.items()}
    return places


def judge(folder, mutants):
    """Return each mutant's verdict. A new worker takes over whenever one dies or gives up."""
    (folder / "state.json").write_text(json.dumps({"mutants": mutants}))
    log = folder / "verdicts.jsonl"
    log.touch()
    verdicts = {}
    while len(verdicts) < len(mutants):
        before = len(verdicts)
        worker = subprocess.run(
            [sys.executable, *PYTEST.split(), *TESTS],
            cwd=folder,
            capture_output=True,
            text=True,
            errors="replace",
        )
        verdicts = dict(map(json.loads, log.read_text().splitlines()))
        if len(verdicts) == before:
            sys.exit(f"The tests must pass before mutants can be tried.\n{worker.stdout}{worker.stderr}")
        print(f"{len(verdicts)} of {len(mutants)} tried", file=sys.stderr)
    return verdicts


def main():
    parser = argparse.ArgumentParser(prog="python -m conformance.mutation", description=__doc__)
    parser.add_argument("match", nargs="?", default="", help="only the mutants with this in their name")
    match = parser.parse_args().match
    os.nice(10)
    with tempfile.TemporaryDirectory(prefix="webcl-mutation-") as folder:
        places = instrumented_copy(Path(folder))
        mutants = [mutant for mutant in places if match in mutant]
        if not mutants:
            parser.error(f"no mutant has {match!r} in its name")
        verdicts = judge(Path(folder), mutants)
    for mutant, verdict in verdicts.items():
        if verdict == "survived" and mutant in EQUIVALENT:
            verdicts[mutant] = "equivalent"
        elif verdict != "caught":
            print(f"{verdict} at {places[mutant]}: {mutant}")
    tally = Counter(verdicts.values())
    changing = len(verdicts) - tally["equivalent"]
    noticed = changing - tally["survived"]
    print(f"{len(verdicts)} mutants: {', '.join(f'{count} {verdict}' for verdict, count in tally.items())}")
    print(f"Noticed {noticed} of the {changing} that change behaviour ({noticed / max(changing, 1):.1%})")
    return noticed < TARGET * changing


if __name__ == "__main__":
    sys.exit(main())
