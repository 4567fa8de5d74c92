"""What a release made public is still there. An addition passes these tests, and a removal fails them."""

import json
from pathlib import Path

import pytest

from tests.released.surface import by_owner, surface

RELEASED = [
    pytest.param(owner, rows, id=f"{path.stem}-{owner or 'command'}")
    for path in sorted(Path(__file__).parent.glob("???????.json"))
    for owner, rows in json.loads(path.read_text(encoding="utf-8")).items()
]


@pytest.fixture(scope="module")
def present():
    return by_owner(surface())


def takes_the_same_calls(released, now):
    """Whether each parameter that had a name keeps it, its place and its default, and each new one has a default.

    A released `*args` says nothing of what it took, so the parameters that replace it are free.
    """
    old, new = released.split(), now.split()
    named = [each for each in old if not each.startswith("*")]
    for place, each in enumerate(named):
        name = each.strip("/:=")
        if each.startswith(":"):
            found = next((other for other in new if other.strip(":=") == name), None)
        else:
            found = new[place] if place < len(new) and new[place][0] not in "*:" else None
            if found is not None and not each.startswith("/") and found.rstrip("=") != name:
                return False
        if found is None or (each.endswith("=") and not found.endswith("=")):
            return False
    names = {each.strip("/:=") for each in named}
    added = [each for each in new[len(named) :] if each.strip("/:=") not in names]
    return named != old or all(each.endswith("=") or each.startswith("*") for each in added)


def holds(released, now):
    return takes_the_same_calls(released, now or "") if isinstance(released, str) else released in (None, now)


@pytest.mark.parametrize(("owner", "rows"), RELEASED)
def test_names_values_and_parameters(owner, rows, present):
    now = present.get(owner, {})
    assert sorted(rows.keys() - now.keys()) == []
    assert {name: (row, now[name]) for name, row in rows.items() if not holds(row, now[name])} == {}


@pytest.mark.parametrize(
    ("released", "now", "expected"),
    [
        ("self a b=", "self a b= c=", True),
        ("self a b=", "self a= b= :c=", True),
        ("self *args **named", "self a b=", True),
        ("self *args :a=", "self /first= :a=", True),
        ("self a b=", "self a", False),
        ("self a b=", "self a b", False),
        ("self a b=", "self b= a=", False),
        ("self a b=", "self a c=", False),
        ("self a b=", "self a :b=", False),
        ("self a b=", "self /a b=", False),
        ("self a", "self a b", False),
        ("self *args :a=", "self *args", False),
        (4, 5, False),
    ],
)
def test_what_counts_as_a_break(released, now, expected):
    assert holds(released, now) is expected
