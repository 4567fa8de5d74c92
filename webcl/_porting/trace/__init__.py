"""Recording a program's WebCL calls: `webcl trace`.

`running` starts the program in a process of its own, `child`. There `interception` shows each call to the
`recorder`, which writes it out as `file` describes, with the bytes that `transfers` finds and `contents` sums up.
"""
