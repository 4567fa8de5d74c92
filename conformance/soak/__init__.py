"""A long run of random calls over several threads, with interrupts, aborts and releases. See `__main__.py`."""
