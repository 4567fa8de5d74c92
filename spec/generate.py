"""Write the files that are generated from the tables: `python -m spec.generate`.

To add an output, write a function that returns its text and give it a row in `OUTPUTS`.
`tests/test_spec.py` fails when a committed file differs from what its function returns.
"""

import textwrap
from collections.abc import Callable
from typing import Any

import spec
from spec import javascript, reference

ROOT = spec.FOLDER.parent
ANSWERS = {"DOMString": "Text", "CLboolean": "Boolean"} | dict.fromkeys(
    ("CLuint", "CLint", "CLulong", "CLenum"), "Number"
)


def assignments(groups: list[dict[str, Any]], indent: str = "") -> str:
    """Return groups of constants as real assignments, which editors can complete and type checkers see."""
    blocks = []
    for group in groups:
        prefix = "" if group["source"] in ("core", "departure") else f"{group['source']}: "
        lines = [f"# {prefix}{group['group']}"]
        lines += [f"{name}: Final = {value}" for name, value in group["constants"].items()]
        blocks.append("".join(f"{indent}{line}\n" for line in lines))
    return "\n".join(blocks)


def python_header(purpose: str, table: str, imports: str = "Final") -> str:
    """Return the docstring and import that open a generated module of constants."""
    notice = f"Generated from spec/{table}.json by `python -m spec.generate`. Do not edit."
    return f'"""{purpose}\n\n{notice}\n"""\n\nfrom typing import {imports}\n\n'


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


def older_constant_groups() -> list[dict[str, Any]]:
    """Return the constants that 1.0 dropped, then all that Nokia's extension could have had, with its prefix."""
    dropped = spec.load("dialects")["constants"]
    groups = [group for group in spec.load("constants") if group["source"] != "WEBCL_system_info"]
    plain = {name: value for group in groups for name, value in group["constants"].items()} | dropped
    prefixed = {f"CL_{name}": value for name, value in plain.items()}
    return [
        {"source": "core", "group": "Dropped from 1.0", "constants": dropped},
        {"source": "core", "group": "Nokia's names", "constants": prefixed},
    ]


def older_constants_module() -> str:
    """Return the module of the constants that only `import webcl` has."""
    groups = older_constant_groups()
    names = "".join(f'    "{name}",\n' for group in groups for name in group["constants"])
    return (
        python_header("The constants of the dialects before WebCL 1.0.", "dialects")
        + assignments(groups)
        + f"\n__all__ = [  # noqa: RUF022 (in the specification's order)\n{names}]\n"
    )


def older_constant_members() -> str:
    """Return the class from which its `WebCL` object inherits the same names."""
    return (
        python_header("The dialects' constants as members, for the `WebCL` object to inherit.", "dialects")
        + '\nclass OlderConstants:\n    """Every name of the module beside this, as a class attribute."""\n\n'
        + assignments(older_constant_groups(), indent="    ")
    )


def queries_module() -> str:
    """Return the module that groups the info queries by the type of their answer."""
    groups: dict[str, list[str]] = {}
    for table in spec.load("queries"):
        subject = table["method"].removeprefix("get").removesuffix("Info") or table["interface"].removeprefix(
            "WebCL"
        )
        for query in table["queries"]:
            answer = query["type"].rstrip("?")
            element = answer.removeprefix("sequence<").removesuffix(">")
            kind = ANSWERS.get(element) or element.removeprefix("WebCL")
            groups.setdefault(subject + kind + "s" * (element != answer), []).append(query["name"])
    lines = []
    for alias, names in groups.items():
        numbers = textwrap.wrap(" ".join(f"0x{spec.constants()[name]:X}," for name in names), 104)
        listed = numbers[0][:-1] if len(names) < 9 else "".join(f"\n    {line}" for line in numbers) + "\n"
        lines.append(f"{alias}: TypeAlias = Literal[{listed}]{'' if len(names) < 9 else '  # fmt: skip'}\n")
    purpose = "The info queries, by what they ask about and the type of their answer."
    return python_header(purpose, "queries", "Literal, TypeAlias") + "".join(lines)


def porting_page() -> str:
    """Return docs/porting.md, with the table of forms written between its two markers."""
    from webcl._dialects.table import FORMS  # Here, since it needs the constants to have been generated.

    start, end = "<!-- forms: generated from webcl/_dialects -->\n", "<!-- end of forms -->\n"
    page = (ROOT / "docs/porting.md").read_text(encoding="utf-8")
    rows = ["| Older form | From | In 1.0 | Notes |\n", "|---|---|---|---|\n"]
    for form in FORMS.rows:
        note = form.note or ("`webcl.strict` takes it too." if form.strict == "accepted" else "")
        cells = [f"`{form.old}`", " ".join(form.dialects), f"`{form.standard}`", note]
        rows.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n")
    return page[: page.index(start)] + start + "".join(rows) + page[page.index(end) :]


OUTPUTS: dict[str, Callable[[], str]] = {
    "webcl/constants.py": constants_module,
    "webcl/_api/constant_members.py": constant_members,
    "webcl/_dialects/constants.py": older_constants_module,
    "webcl/_dialects/constant_members.py": older_constant_members,
    "webcl/_idl/queries.py": queries_module,
    "docs/porting.md": porting_page,
    "webcl/_bridge/js/table.json": javascript.render,
    "docs/api.md": reference.api_page,
    "docs/departures.md": reference.departures_page,
}


def main() -> None:
    """Write every output."""
    for path, render in OUTPUTS.items():
        (ROOT / path).write_text(render(), encoding="utf-8", newline="\n")
        print(f"wrote {path}")


if __name__ == "__main__":
    main()
