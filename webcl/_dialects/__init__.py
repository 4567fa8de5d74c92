"""Call forms from before WebCL 1.0, which are the rows of spec/dialects.json.

There is a module for each interface that `import webcl` gives. An adapter rearranges the arguments of a form
that it knows and calls the 1.0 method. It passes on all others, which may be an extension's overloads.
`refusals` has the interfaces of `webcl.strict`.
"""
