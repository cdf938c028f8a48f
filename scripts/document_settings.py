"""Rewrite docs/settings.md from the models that define the options."""

from pathlib import Path

from pydantic import BaseModel

from tempomix.experiment.settings.analysis import Settings
from tempomix.experiment.settings.simulation import SimulationSettings

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
INTRODUCTION = """\
# Settings

<!-- Written by scripts/document_settings.py. -->

A setting has one name everywhere: `all_genes=True` in Python, `"all_genes": true` over REST, and
`--all-genes` in the shell, where a switch also has a `--no-` form. A list is a repeated option, or
`@FILE` for the names in a file. `--settings FILE` starts from an earlier `analysis.json`.

| Command | Does |
|---|---|
| `tempomix inspect` | Shows [what was read](inputs.md) |
| `tempomix fit` | Clusters, and writes [tables and a report](results.md#take-away) |
| `tempomix impute` | [Fills missing values](missing-values.md) |
| `tempomix compare` | [Scores a clustering](models.md#comparing-clusterings) against classes |
| `tempomix simulate` | Writes [a simulated experiment](#the-simulator) |
| `tempomix reproduce` | Reruns [the published studies](reproduction.md) |
| `tempomix serve`, `tempomix worker` | [Run a server](server.md), which has settings of its own |
| `tempomix token`, `tempomix backup`, `tempomix restore` | Look after it |

`TEMPOMIX_THREADS` sets how many threads a fit uses: by default one for each core, up to 8.
"""
SIMULATOR = """
## The simulator

`tempomix simulate`, `tempomix.simulate()`, the page `/#/simulate` and
`GET /api/v1/simulations/files/{counts,samples,truth}.tsv` all take these options.
"""


def tables(model: type[BaseModel], heading: str) -> str:
    groups: dict[str, list[str]] = {}
    for name, field in model.model_json_schema()["properties"].items():
        variants = field.get("anyOf", [field])
        choices = [c for v in variants for c in v.get("enum", [v["const"]] if "const" in v else [])]
        default = "" if field["default"] is None else f"`{field['default']}`"
        meaning = f"{field['title']}. {field['description']}"
        if choices:
            meaning += f" One of {', '.join(f'`{choice}`' for choice in choices)}."
        row = f"| `{name}` | {default} | {meaning} |\n"
        groups.setdefault(field.get("group", "Reading the upload"), []).append(row)
    header = "| Setting | Default | Meaning |\n|---|---|---|\n"
    return "".join(
        f"\n{heading} {name}\n\n{header}{''.join(rows)}" for name, rows in groups.items()
    )


def page() -> str:
    return INTRODUCTION + tables(Settings, "##") + SIMULATOR + tables(SimulationSettings, "###")


if __name__ == "__main__":
    PAGE.write_text(page())
