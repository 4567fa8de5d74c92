"""A pytest plugin for the instrumented copy: it tries the mutants in `state.json` that have no verdict yet.

A mutant can crash this process, hang it, or spoil it for the next one. So a verdict of "caught" stands
only if the test passes again with the mutant off, or if the mutant was the first in its process.
"""

import faulthandler
import json
import time
from pathlib import Path

import pytest

from conformance.mutation import switch

STATE = Path("state.json")
PATIENCE = 30  # seconds for one test

failures = []


def pytest_runtest_logreport(report):
    if report.failed:
        failures.append(report)


def passes(item, mutant=None):
    failures.clear()
    faulthandler.dump_traceback_later(PATIENCE, exit=True)
    switch.active = mutant
    item.ihook.pytest_runtest_protocol(item=item, nextitem=item.session)  # keeps the session's fixtures
    switch.active = None
    return not failures


def survey(items):
    """Run every test as it is. Return the numbers of the tests that reach each mutant, quickest first."""
    runs = []
    for number, item in enumerate(items):
        switch.reached.clear()
        start = time.perf_counter()
        if not passes(item):
            pytest.exit(f"{item.nodeid} fails with no mutant:\n{failures[0].longreprtext}", returncode=1)
        runs.append((time.perf_counter() - start, number, set(switch.reached)))
    reaching = {}
    for _, number, mutants in sorted(runs):
        for mutant in mutants:
            reaching.setdefault(mutant, []).append(number)
    return reaching


def pytest_runtestloop(session):
    state = json.loads(STATE.read_text())
    if "reaching" not in state:
        state["reaching"] = survey(session.items)
        STATE.write_text(json.dumps(state))
    forking = [item for item in session.items if "fork" in item.name]  # the survey cannot see into a child
    verdicts = Path("verdicts.jsonl")
    done = {json.loads(line)[0] for line in verdicts.read_text().splitlines()}

    def record(mutant, verdict):
        with verdicts.open("a") as file:
            print(json.dumps([mutant, verdict]), file=file)

    for turn, mutant in enumerate(mutant for mutant in state["mutants"] if mutant not in done):
        if turn == 0:
            record(mutant, "crashed")  # stands unless this process lives to say otherwise
        tests = [session.items[number] for number in state["reaching"].get(mutant, [])] or forking
        killer = next((item for item in tests if not passes(item, mutant)), None)
        healthy = killer is None or passes(killer)
        if healthy or turn == 0:
            record(mutant, "survived" if killer is None else "caught")
        if not healthy:
            break
    return True
