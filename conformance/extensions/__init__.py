"""Each extension, both enabled and not."""
