"""A small program for each older form, which checks its own result.

`test_forms.py` runs each twice: with `webcl`, where it must pass, and with `webcl.strict`, where it must stop
as the row says. So a program uses no older form but its own, until it has used that.
"""

CASES = []


def form(form_id):
    """Registers a function of a `Rig` as a program in the form with this id."""

    def register(function):
        CASES.append((form_id, function))
        return function

    return register
