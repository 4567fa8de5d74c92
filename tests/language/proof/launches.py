"""A kernel under proof, with short ways to describe a launch."""

from webcl._language import Target, translate
from webcl._language.proof import Prover


def padded(sizes, filler):
    return (*sizes, *[filler] * (3 - len(sizes)))


class Subject:
    """The kernel `name` of a program."""

    def __init__(self, source, name="k"):
        self.program = translate(source, Target())
        self.prover = Prover(self.program, name)

    def prove(self, facts, size=(64,), group=(16,), offset=()):
        local = group and padded(group, 1)
        return self.prover.prove(
            self.prover.describe(padded(offset, 0), padded(size, 1), local, facts, len(size))
        )

    def unproved(self, facts, kind="access", **launch):
        """The names at the sites of one kind that keep their guards."""
        proved = self.prove(facts, **launch)
        sites = self.program.sites.items()
        return [site.name for number, site in sites if site.kind == kind and number not in proved]
