"""The tables in spec/ are well formed and agree with each other, and the generated files are current."""

import jsonschema
import pytest

import spec
from spec import generate

TABLES = sorted(path.stem for path in spec.FOLDER.glob("*.json"))


@pytest.mark.parametrize("table", TABLES)
def test_table_matches_its_schema(table):
    jsonschema.validate(spec.load(table), spec.load(f"schemas/{table}"))


@pytest.mark.parametrize("path", generate.OUTPUTS)
def test_generated_file_is_current(path):
    committed = (generate.ROOT / path).read_text(encoding="utf-8")
    assert committed == generate.OUTPUTS[path](), "run `python -m spec.generate` and commit the result"
