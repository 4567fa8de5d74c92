"""Write the files that are generated from the tables: `python -m spec.generate`.

To add an output, write a function that returns its text and give it a row in `OUTPUTS`.
`tests/test_spec.py` fails when a committed file differs from what its function returns.
"""

from collections.abc import Callable
from typing import Any

import spec

ROOT = spec.FOLDER.parent


def assignments(groups: list[dict[str, Any]], indent: str = "") -> str:
    """Return groups of constants as real assignments, which editors can complete and type checkers see."""
    blocks = []
    for group in groups:
        prefix = "" if group["source"] in ("core", "departure") else f"{group['source']}: "
        lines = [f"# {prefix}{group['group']}"]
        lines += [f"{name}: Final = {value}" for name, value in group["constants"].items()]
        blocks.append("".join(f"{indent}{line}\n" for line in lines))
    return "\n".join(blocks)


def python_header(purpose: str, table: str) -> str:
    """Return the docstring and import that open a generated module of constants."""
    notice = f"Generated from spec/{table}.json by `python -m spec.generate`. Do not edit."
    return f'"""{purpose}\n\n{notice}\n"""\n\nfrom typing import Final\n\n'


def constants_module() -> str:
    """Return the module that has every constant as a global."""
    names = "".join(f'    "{name}",\n' for name in spec.constants())
    return (
        python_header("The constants of WebCL 1.0 and its extensions.", "constants")
        + assignments(spec.load("constants"))
        + f"\n__all__ = [  # noqa: RUF022 (in the specification's order)\n{names}]\n"
    )


def constant_members() -> str:
    """Return the class from which the `WebCL` object inherits the same names."""
    return (
        python_header("The constants as members, for the `WebCL` object to inherit.", "constants")
        + '\nclass Constants:\n    """Every name of `webcl.constants`, as a class attribute."""\n\n'
        + assignments(spec.load("constants"), indent="    ")
    )


OUTPUTS: dict[str, Callable[[], str]] = {
    "webcl/constants.py": constants_module,
    "webcl/_core/constant_members.py": constant_members,
}


def main() -> None:
    """Write every output."""
    for path, render in OUTPUTS.items():
        (ROOT / path).write_text(render(), encoding="utf-8", newline="\n")
        print(f"wrote {path}")


if __name__ == "__main__":
    main()
