"""The interfaces of `webcl.strict`: those of 1.0, which answer an older form with its 1.0 spelling."""
