"""Three libraries that WebCL-era programs were written for, under their own names: `nooocl`, `cljs` and `rivertrail`.

Each uses the public API alone, through a `WebCL` object of its own, so the extensions that it enables reach no
other context of the program.
"""

__all__: list[str] = []
