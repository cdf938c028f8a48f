"""What every model of options shares. Light to import: the command line needs it."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tempomix.errors import InputError


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def from_options(cls, **options: Any) -> Self:
        """Build it, with a plain message for a wrong option."""
        try:
            return cls(**options)
        except ValidationError as error:
            problems = [
                ": ".join([*map(str, problem["loc"][:1]), problem["msg"]])
                for problem in error.errors()
            ]
            raise InputError("; ".join(problems).replace("Value error, ", "")) from None


def option(default: Any, group: str, title: str, description: str, **limits: Any) -> Any:
    """A field that forms and `--help` show under its group."""
    return Field(
        default, title=title, description=description, json_schema_extra={"group": group}, **limits
    )
