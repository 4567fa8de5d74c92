"""The tools for porting a program: `translate` writes it in Python, and `compare` holds two `trace`s together."""
