"""The tables in spec/ are well formed and agree with each other, and the generated files are current."""

import json
from collections import Counter

import jsonschema
import pytest

import spec
from spec import generate

TABLES = sorted(path.stem for path in spec.FOLDER.glob("*.json"))
QUERIES = [query for group in spec.load("queries") for query in group["queries"]]


def repeated(things):
    return [thing for thing, count in Counter(things).items() if count > 1]


@pytest.mark.parametrize("table", TABLES)
def test_table_matches_its_schema(table):
    jsonschema.validate(spec.load(table), spec.load(f"schemas/{table}"))


@pytest.mark.parametrize("path", generate.OUTPUTS)
def test_generated_file_is_current(path):
    committed = (generate.ROOT / path).read_text(encoding="utf-8")
    assert committed == generate.OUTPUTS[path](), "run `python -m spec.generate` and commit the result"


@pytest.mark.parametrize("path", sorted(spec.FOLDER.rglob("*.json")), ids=lambda path: path.stem)
def test_no_key_is_written_twice(path):
    def check(pairs):
        assert not repeated(key for key, _ in pairs)

    json.loads(path.read_text(encoding="utf-8"), object_pairs_hook=check)


def test_no_name_or_id_is_used_twice():
    groups = spec.load("rules")["groups"]
    assert not repeated(name for group in spec.load("constants") for name in group["constants"])
    assert not repeated(row["id"] for row in spec.load("departures"))
    assert not repeated(
        (group["id"], key) for group in groups for key in [*group.get("shares", []), *group.get("rules", {})]
    )


def test_rules_name_real_errors():
    errors = {name for name, value in spec.constants().items() if value < 0}
    assert {rule.error for rule in spec.rules().values()} <= errors | set(spec.ERRORS_WITHOUT_CONSTANT)


def test_rules_belong_to_real_methods():
    methods = {(row.interface, row.name, row.section) for row in spec.overloads()}
    groups = [group for group in spec.load("rules")["groups"] if "interface" in group]
    assert {(group["interface"], group["id"].split(".")[-1], group["section"]) for group in groups} <= methods


def test_every_shared_rule_is_shared():
    table = spec.load("rules")
    uses = Counter(key for group in table["groups"] for key in group.get("shares", []))
    assert [key for key in table["shared"] if uses[key] < 2] == []


def test_every_extension_method_is_refused_until_enabled():
    added = [row for row in spec.overloads() if row.section not in spec.load("sections")]
    assert {f"{row.section}.{row.name}.not-enabled" for row in added} <= set(spec.rules())


def test_queries_name_real_methods_and_constants():
    methods = {(row.interface, row.name) for row in spec.overloads()}
    assert {(group["interface"], group["method"]) for group in spec.load("queries")} <= methods
    for query in QUERIES:
        values = [query["name"], *query.get("oneOf", []), *query.get("someOf", []), *query.get("anyOf", [])]
        assert {value for value in values if isinstance(value, str)} <= set(spec.constants())


def test_every_query_constant_has_a_row():
    # The image queries are left over from OpenCL: WebCL 1.0 has WebCLImage.getInfo() in their place.
    groups = [
        group
        for group in spec.load("constants")
        if group["group"].endswith("queries")
        and group["group"] != "Image queries"
        and group["source"] in ("core", "KHR_fp16", "KHR_fp64")
    ]
    assert {name for group in groups for name in group["constants"]} == {query["name"] for query in QUERIES}


def test_sections_exist():
    tables = [*spec.load("dictionaries"), *spec.load("queries")]
    cited = {row["section"] for row in tables} | {row.section for row in spec.overloads()}
    assert cited | {rule.section for rule in spec.rules().values()} <= set(spec.sections())


def test_cited_departures_exist():
    cited = {rule.departure for rule in spec.rules().values()} | {query.get("departure") for query in QUERIES}
    assert cited - {None} <= {row["id"] for row in spec.load("departures")}


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        ("CLuint index", ("index", "CLuint", False, None)),
        ("optional CLenum properties = 0", ("properties", "CLenum", True, 0)),
        ("optional CLenum deviceType = DEVICE_TYPE_ALL", ("deviceType", "CLenum", True, 0xFFFFFFFF)),
        ("sequence<CLuint>? globalWorkOffset = null", ("globalWorkOffset", "sequence<CLuint>?", False, None)),
    ],
)
def test_declarations_are_read(declaration, expected):
    assert spec.parameter(declaration) == spec.Parameter(*expected)
