"""What every experiment hands back."""

from typing import Any, TypeAlias

Row: TypeAlias = dict[str, Any]  # JSON scalars; None is an empty cell
Tables: TypeAlias = dict[str, list[Row]]  # by table name: "boosting" becomes boosting.csv
