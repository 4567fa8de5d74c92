"""The call forms from before WebCL 1.0, and the classes of the two entry points.

Each form is one `Form`, in the module for its interface, beside the class through which `import webcl` takes it.
`table` lists them all, and `strict` has the classes that refuse them.
"""
