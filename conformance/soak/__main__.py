"""Random calls over several threads, with interrupts, aborts and releases, compared with the suite's model.

    python -m conformance.soak                                     a million calls over four threads
    python -m conformance.soak --threads 1 --interrupts 100000     a storm of interrupts
    python -m conformance.soak --seconds 180

It uses the default device, or the one that WEBCL_DEVICE names. It prints its counts, and exits with status 0 only if
nothing differed or hung and the number of threads stayed flat. The seed fixes each thread's calls but not their timing.
"""

import argparse
import faulthandler
import os
import random
import signal
import sys
import threading
import time
import traceback
from collections import Counter

import webcl
from conformance.soak.actor import Actor, Shared
from conformance.soak.calls import Caller

#: Seconds without progress that count as a hang.
PATIENCE = 120
#: The threads that the library may keep at rest, and those that one of ours may keep busy.
RESTING, PER_THREAD = 10, 10


def parse():
    parser = argparse.ArgumentParser(
        "python -m conformance.soak",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--calls", type=int, default=1_000_000, help="stop after this many calls")
    limit.add_argument(
        "--interrupts", type=int, help="stop after this many interrupts, and make them frequent"
    )
    limit.add_argument("--seconds", type=float, help="stop after this long")
    parser.add_argument("--threads", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.threads < 1:
        parser.error(f"--threads must be at least 1, got {options.threads}")
    if options.interrupts and not hasattr(signal, "setitimer"):
        parser.error("--interrupts needs a system with setitimer")
    return options


class Soak:
    def __init__(self, options):
        self.options, self.shared, self.began = options, Shared(), time.monotonic()
        self.share = 0 if not hasattr(signal, "setitimer") else 0.7 if options.interrupts else 0.1
        #: When each thread that is still at work last ended a batch.
        self.progress = {}
        self.thread_counts = []

    def total(self, name):
        return sum(actor.call.counts[name] for actor in self.shared.actors)

    def is_over(self):
        if self.options.seconds is not None:
            return time.monotonic() - self.began > self.options.seconds
        name = "interrupts" if self.options.interrupts else "calls"
        return self.total(name) >= getattr(self.options, name)

    def act(self, number):
        try:
            actor = Actor(self.shared, Caller(random.Random(f"{self.options.seed} {number}"), self.share))
            self.shared.actors.append(actor)
            while not self.is_over():
                self.progress[number] = time.monotonic()
                actor.batch()
                self.thread_counts.append(threading.active_count())
            self.progress.pop(number, None)
        except BaseException:
            traceback.print_exc()
            print(f"FAILED in thread {number}, after {self.total('calls')} calls", flush=True)
            os._exit(1)

    def watch(self):
        """The alarm is faulthandler's, which goes off even if a hung thread holds the GIL."""
        while True:
            stalest = min(list(self.progress.values()), default=time.monotonic())
            faulthandler.dump_traceback_later(max(0.1, stalest + PATIENCE - time.monotonic()), exit=True)
            time.sleep(1)

    def run(self):
        threading.Thread(target=self.watch, daemon=True).start()
        others = [threading.Thread(target=self.act, args=[n]) for n in range(1, self.options.threads)]
        for thread in others:
            thread.start()
        self.act(0)
        for thread in others:
            thread.join()

    def report(self):
        """Prints the counts, and returns what is wrong with them, if anything."""
        counts = sum((actor.call.counts for actor in self.shared.actors), Counter())
        half, counted = len(self.thread_counts) // 2, self.shared.counted()
        early, late = (
            max(part, default=0) for part in (self.thread_counts[:half], self.thread_counts[half:])
        )
        print(f"device: {self.shared.device.getInfo(webcl.DEVICE_NAME)}")
        print(f"seconds: {time.monotonic() - self.began:.0f}")
        for name, count in sorted({**counts, "shared launches that ran": counted}.items()):
            print(f"{name}: {count}")
        print(f"most threads: {early} in the first half, {late} in the second")
        if not counts["shared launches returned"] <= counted <= counts["shared launches begun"]:
            return "FAILED: launches on the shared queue were lost or doubled"
        if late > RESTING + PER_THREAD * self.options.threads:
            return "FAILED: threads were leaked"
        print("passed")
        return None


if __name__ == "__main__":
    faulthandler.enable()
    soak = Soak(parse())
    soak.run()
    sys.exit(soak.report())
