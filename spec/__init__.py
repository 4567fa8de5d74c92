"""The WebCL specification as data: JSON tables, each with a schema in `schemas/`, and their loader."""

import json
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


def load(table: str) -> Any:
    """Return `spec/<table>.json` as it is written."""
    return json.loads((FOLDER / f"{table}.json").read_text(encoding="utf-8"))


def constants() -> dict[str, int]:
    """Return every constant's value by name. The table spells values as the IDL does, mostly in hex."""
    return {name: int(value, 0) for group in load("constants") for name, value in group["constants"].items()}
