"""Preprocessed text to a checked tree, by way of libclang."""
