"""A test for each exception rule of the core: it breaks that rule alone, beside a call that works."""
