"""Records as a DataFrame, CSV, JSON or a table for the terminal."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from htla.tables.cells import escape_formula

_DTYPES = {"accuracy": float, "macro_f1": float, "converged": bool, "zero": bool}


def to_frame(records: list[dict[str, Any]], fields: Sequence[str]) -> pd.DataFrame:
    table = pd.DataFrame(records, columns=list(fields))
    return table.astype({name: dtype for name, dtype in _DTYPES.items() if name in fields})


def plain_records(records: pd.DataFrame) -> list[dict[str, Any]]:
    """The records as dictionaries of Python values, with None for a missing one."""
    return list(records.astype(object).where(records.notna(), None).to_dict("records"))


def to_json(records: pd.DataFrame) -> str:
    return json.dumps(plain_records(records), ensure_ascii=False, allow_nan=False) + "\n"


def to_csv(records: pd.DataFrame) -> str:
    return str(records.map(_cell).to_csv(index=False, lineterminator="\n"))


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return escape_formula(value) if isinstance(value, str) else value


def to_table(records: pd.DataFrame) -> str:
    if records.empty:
        return ""
    cells = records.map(lambda value: " ".join(value) if isinstance(value, list) else value)
    return str(cells.to_string(index=False, na_rep="-", float_format="{:.3f}".format)) + "\n"
