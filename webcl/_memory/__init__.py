"""Buffers, images and samplers, and the commands that move their bytes."""
