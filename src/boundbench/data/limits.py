"""The largest dataset that is accepted."""

from boundbench.errors import InputError

MOST_ROWS = 500_000_000
MOST_FEATURES = 100_000_000
MOST_STORED = 2_000_000_000  # 16 GB of values, and within reach of 32-bit indices


def check_size(rows: int, features: int, stored: int) -> None:
    for what, size, most in (
        ("rows", rows, MOST_ROWS),
        ("features", features, MOST_FEATURES),
        ("stored numbers", stored, MOST_STORED),
    ):
        if size > most:
            raise InputError(f"{size:,} {what} are beyond the limit of {most:,}; use fewer")
