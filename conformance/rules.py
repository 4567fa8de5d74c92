"""Ties tests to the exception rules in spec/rules.json."""

from contextlib import contextmanager, suppress

import pytest

import spec
from conformance.simulation import left_to_the_driver
from webcl.strict import WebCLException


def rule_ids(item):
    """Return the ids with which a test is marked."""
    return [rule_id for mark in item.iter_markers("rule") for rule_id in mark.args]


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

    def __init__(self, ids, relaxed):
        self.ids = ids
        self.relaxed = relaxed
        self.unseen = set(ids)

    @contextmanager
    def __call__(self, rule_id=None):
        """Expect the error that the table gives for a rule: by default, the only rule of the test."""
        if rule_id is None:
            [rule_id] = self.ids
        expected = spec.rules()[rule_id].error
        if rule_id in self.relaxed:
            with suppress(WebCLException):
                yield None
            self.unseen.discard(rule_id)
            return
        with pytest.raises(WebCLException) as caught:
            yield caught
        error = caught.value
        assert error.name == expected, f"{rule_id} asks for {expected}, not {error.name}: {error.message}"
        assert error.message
        assert not left_to_the_driver(error), f"only the driver caught {rule_id}, and another one may not"
        if expected not in spec.ERRORS_WITHOUT_CONSTANT:
            assert error.code == spec.constants()[expected]
        self.unseen.discard(rule_id)
