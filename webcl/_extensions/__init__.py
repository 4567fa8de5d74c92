"""Each extension's state and functions. The interfaces in `_api` declare its members, and call these."""
