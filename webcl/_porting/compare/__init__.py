"""Holding one trace against another: `webcl compare`.

`steps` reduces a trace to its commands, each with the calls that set it up, and `ordering` reduces its waits to what
they guarantee. `differences` finds where two steps part, with `data` and `sources`, and `verdict` puts it in words.
"""
