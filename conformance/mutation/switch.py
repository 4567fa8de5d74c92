"""What the instrumented copy of the core calls, to learn which mutant it is to play.

All mutants are compiled into one copy and switched at run time, so trying one costs a few tests and no
start-up.
"""

active: str | None = None
reached: set[str] = set()


def plays(mutant):
    """Note that the code of a mutant was reached, and return whether it is switched on."""
    reached.add(mutant)
    return mutant == active


class ErrorName(str):
    """An error's name that remembers where it was written, which can be far from where it is raised."""

    def __new__(cls, name, mutant):
        self = super().__new__(cls, name)
        self.mutant = mutant
        return self


def name_to_raise(name):
    """Return the name for a new WebCLException: one that no rule asks for, if its mutant is on."""
    return "INVALID_PROPERTY" if isinstance(name, ErrorName) and plays(name.mutant) else str(name)
