"""Tempomix finds the groups of genes that move together over time."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Loaded on first use, so that the command starts without NumPy or pandas.
_MODULE_OF = {
    "fit": "python_api.fitting",
    "inspect": "python_api.inspection",
    "impute": "python_api.imputation",
    "simulate": "python_api.simulation",
    "compare": "python_api.comparison",
    "Analysis": "python_api.analysis",
    "Settings": "experiment.settings.analysis",
    "InputError": "errors",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
