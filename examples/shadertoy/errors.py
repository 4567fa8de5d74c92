"""How the example reports: its log, and the failures that a user can put right."""

import logging

SIGNATURE = "kernel void compute(write_only image2d_t picture, float time)"
#: The end of each message about a kernel that may be declared wrongly.
MUST_DEFINE = f"\nThe file must define\n    {SIGNATURE}"

log = logging.getLogger("shadertoy")


class ShadertoyError(Exception):
    """A failure that the user can put right, with a message meant for them."""


class KernelError(ShadertoyError):
    """A failure that editing the kernel file can put right."""
