"""provenance.json: what a study's numbers came from."""

import json
import platform
from pathlib import Path
from typing import Any

from llvmlite.binding import get_host_cpu_name

from boundbench.experiments.tables import Tables
from boundbench.results.tables import PROVENANCE, text_columns

FORMAT = 1  # raised whenever stored results can no longer be read as before


def write_provenance(origin: dict[str, Any], tables: Tables, folder: Path) -> None:
    # No host or user name: results are passed around.
    machine = {"system": platform.platform(), "processor": get_host_cpu_name()}
    provenance = {"format": FORMAT, **origin, "machine": machine, "tables": text_columns(tables)}
    text = json.dumps(provenance, indent=1, ensure_ascii=False)
    (folder / PROVENANCE).write_text(text + "\n", encoding="utf-8")
