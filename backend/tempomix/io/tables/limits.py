"""How large an input may be. Each limit is set by a TEMPOMIX_* variable of its name."""

import os

from pydantic import BaseModel, PositiveInt

from tempomix.errors import InputError


class Limits(BaseModel):
    max_rows: PositiveInt = 250_000
    max_lines: PositiveInt = 1_000_000
    max_samples: PositiveInt = 1_000
    max_cells: PositiveInt = 30_000_000
    max_files: PositiveInt = 20_000
    max_upload_bytes: PositiveInt = 500_000_000
    max_unpacked_bytes: PositiveInt = 500_000_000

    def check(self, what: str, amount: int, name: str) -> None:
        """Refuse `name` if it has more of `what` (rows, samples, cells...) than is allowed."""
        limit = getattr(self, f"max_{what}")
        if amount > limit:
            raise InputError(
                f"{name} is past the limit of {limit:,} {what.replace('_', ' ')}. Use a smaller "
                f"input, or raise TEMPOMIX_MAX_{what.upper()}."
            )

    def check_shape(self, n_rows: int, n_columns: int, name: str) -> None:
        """Refuse a table that is too large whichever way round it is."""
        spare = 100  # for titles, summary rows and annotation; the exact check comes after parsing
        self.check("lines", n_rows, name)  # transcripts and memberships of sets outnumber genes
        self.check("rows", n_columns - spare, name)
        self.check("samples", min(n_rows, n_columns) - spare, name)
        self.check("cells", (n_rows - 1) * (n_columns - 1), name)


def limits() -> Limits:
    # Asked for once for each file of a batch, where pydantic-settings would take 2 ms a time.
    given = {name: os.environ.get(f"TEMPOMIX_{name.upper()}") for name in Limits.model_fields}
    return Limits.model_validate({name: value for name, value in given.items() if value})
