"""No rule goes untested unnoticed."""

from pathlib import Path

import pytest

import spec
from conformance.relaxed import RELAXED
from conformance.rules import FORMS, relaxed_in, rule_ids
from conformance.unprovoked import UNPROVOKED

pytestmark = pytest.mark.section("2.2")

SUITE = Path(__file__).parent


def need_all_of(folder, collected):
    if not set((SUITE / folder).rglob("test_*.py")) <= {item.path for item in collected}:
        pytest.skip(f"needs all of conformance/{folder} to be collected")


@pytest.mark.parametrize("folder", ["validation", "extensions"])
def test_every_rule_has_a_test_or_a_reason(collected, folder):
    """Each exception rule has a test, or a recorded reason why it cannot have one."""
    need_all_of(folder, collected)
    numbered = spec.load("sections")
    wanted = {
        rule.id for rule in spec.rules().values() if (rule.section in numbered) == (folder == "validation")
    }
    tested = {rule_id for item in collected for rule_id in rule_ids(item)}
    missing = sorted(wanted - tested - set(UNPROVOKED))
    assert not missing, f"{len(missing)} rules have no test: {' '.join(missing)}"


def test_reasons_are_for_untested_rules(collected):
    """A rule that is recorded as impossible to provoke exists, and has no test."""
    tested = {rule_id for item in collected for rule_id in rule_ids(item)}
    assert set(UNPROVOKED) <= set(spec.rules()) - tested


def test_relaxed_rules_have_their_forms_and_tests(collected):
    """Each rule that `import webcl` relaxes names an older form, and a test of that rule."""
    assert {row.form for row in RELAXED} <= set(FORMS)
    need_all_of("validation", collected)
    assert set(RELAXED) == {row for item in collected for row in relaxed_in(item)}
