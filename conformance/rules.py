"""Ties tests to the exception rules in spec/rules.json."""

import warnings
from contextlib import contextmanager

import pytest

import spec
from conformance.relaxed import RELAXED
from conformance.simulation import left_to_the_driver
from webcl._dialects import table
from webcl.strict import WebCLException

FORMS = {form.id: form for form in table.FORMS.rows}
#: The one older form that is more often a mistake than not.
WARNED = "longer-array"


def rule_ids(item):
    """Return the ids with which a test is marked."""
    return [rule_id for mark in item.iter_markers("rule") for rule_id in mark.args]


def relaxed_in(item):
    """Return the rows of relaxed.py that a test must bear out."""
    return [row for row in RELAXED if row.test == item.originalname and row.rule in rule_ids(item)]


def each_method(key, methods):
    """Parametrize a test's `method` argument, and mark each case with the rule `<method>.<key>`."""
    cases = [pytest.param(name, marks=pytest.mark.rule(f"{name}.{key}"), id=name) for name in methods]
    return pytest.mark.parametrize("method", cases)


def methods_with(key):
    """Return the core methods that have a rule with this key, as their rules' ids spell them."""
    core = [
        rule.id.rpartition(".") for rule in spec.rules().values() if rule.section in spec.load("sections")
    ]
    return [method for method, _, found in core if found == key]


class Refusals:
    """The `refused` fixture. It remembers which of a test's rules have yet to be seen at work."""

    def __init__(self, item, lenient=False):
        self.ids = rule_ids(item)
        self.lenient = lenient
        self.unseen = {*self.ids, *(f"{row.rule} unless {row.form}" for row in relaxed_in(item))}

    @contextmanager
    def __call__(self, rule_id=None, unless=None):
        """Expect the error that the table gives for a rule: by default, the only rule of the test.

        `unless` is the older form that this case is in, if any. `import webcl` must then take the case, and
        `webcl.strict` must show that form's 1.0 spelling.
        """
        if rule_id is None:
            [rule_id] = self.ids
        expected = spec.rules()[rule_id].error
        assert unless is None or (rule_id, unless) in [(row.rule, row.form) for row in RELAXED], (
            f"relaxed.py does not say that {unless} relaxes {rule_id}"
        )
        self.unseen -= {rule_id, f"{rule_id} unless {unless}"}
        if unless is not None and self.lenient:
            with warnings.catch_warnings(record=True, action="always", category=UserWarning) as warned:
                yield None
            assert sum(each.category is UserWarning for each in warned) == (unless == WARNED)
            return
        with pytest.raises(WebCLException) as caught:
            yield caught
        error = caught.value
        assert error.name == expected, f"{rule_id} asks for {expected}, not {error.name}: {error.message}"
        assert error.message
        assert not left_to_the_driver(error), f"only the driver caught {rule_id}, and another one may not"
        if expected not in spec.ERRORS_WITHOUT_CONSTANT:
            assert error.code == spec.constants()[expected]
        assert unless is None or FORMS[unless].standard in error.message
