"""Does the suite notice a wrong check? `python -m conformance.mutation` tells: docs/conformance.md."""
