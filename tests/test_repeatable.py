import time

from webcl import _repeatable


def test_the_time_is_real_unless_a_program_is_traced():
    before = time.time() * 1000
    assert before <= _repeatable.now() <= time.time() * 1000


def test_the_clock_moves_with_commands_and_for_a_program_that_waits():
    clock = _repeatable.Clock()
    start = clock.read()
    clock.step()
    assert {clock.read() for _ in range(_repeatable.PATIENCE)} == {start + 10}
    assert [clock.read(), clock.read()] == [start + 20, start + 30]
