"""The command, the Python and the curl calls that repeat an analysis.

Users' text enters them only through `shlex.quote`, `repr` or one line of JSON.
"""

import json
import shlex
from typing import Any

from pydantic import BaseModel

from tempomix.export.record import record_of
from tempomix.results.result import Fit, Result

DEFAULT_SERVER = "http://127.0.0.1:8000"


class Recipes(BaseModel):
    """Each is to be run in the folder that holds the input files."""

    command: str
    python: str
    curl: str


def recipes(result: Result, fit: Fit, server: str = DEFAULT_SERVER) -> Recipes:
    files = result.experiment.files
    counts = [_path(name) for name in files.counts or ["counts.tsv"]]
    others = {"samples": files.samples, "transcripts": files.transcripts}
    sheets = {role: _path(name) for role, name in others.items() if name}
    repeating = record_of(result, fit).settings_to_repeat()
    settings = repeating.model_dump(mode="json", exclude_defaults=True)
    return Recipes(
        command=_command(result, counts, sheets, settings),
        python=_python(result, counts, sheets, settings),
        curl=_curl(result, counts, sheets, settings, server),
    )


def _path(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name


def _command(
    result: Result, counts: list[str], sheets: dict[str, str], settings: dict[str, Any]
) -> str:
    words = [f"tempomix fit {shlex.join(counts)}"]
    words += [f"--{role} {shlex.quote(name)}" for role, name in sheets.items()]
    lists = {name: value for name, value in settings.items() if isinstance(value, list)}
    for name, value in settings.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif name not in lists:
            words.append(f"--{flag} {shlex.quote(str(value))}")
    words.append("--out results")
    if lists:
        words.append(f"--settings /dev/stdin <<'END'\n{json.dumps(lists)}\nEND")
    remarks = ""
    if not result.experiment.files.counts:
        remarks += "# First save the matrix, and any sample sheet, under these names.\n"
    if result.edits:
        remarks += "# This gives the fit before its edits. Python and curl repeat those too.\n"
    return remarks + " \\\n  ".join(words) + "\n"


def _python(
    result: Result, counts: list[str], sheets: dict[str, str], settings: dict[str, Any]
) -> str:
    arguments = [repr(counts[0] if len(counts) == 1 else counts)]
    arguments += [f"{name}={value!r}" for name, value in (sheets | settings).items()]
    edits = [
        f"analysis = analysis.split({edit.split})"
        if edit.split
        else f"analysis = analysis.merge{tuple(edit.merge)}"
        for edit in result.edits
    ]
    call = ["analysis = tempomix.fit(", *(f"    {argument}," for argument in arguments), ")"]
    return "\n".join(["import tempomix", "", *call, *edits, "analysis.save('results')", ""])


def _curl(
    result: Result, counts: list[str], sheets: dict[str, str], settings: dict[str, Any], server: str
) -> str:
    uploads = [("counts", name) for name in counts] + list(sheets.items())
    fields = [f"-F {shlex.quote(f'{role}=@{_form_name(name)}')}" for role, name in uploads]
    post = "-H 'Content-Type: application/json' -d"
    lines = [
        "# Needs curl and jq. For a server with a token, set TEMPOMIX_TOKEN.",
        f"server={shlex.quote(server.rstrip('/'))}",
        "api() {",
        "  route=$1; shift",
        '  curl -sS --fail-with-body "$@" "$server/api/v1/$route" \\',
        '    -H "Authorization:${TEMPOMIX_TOKEN:+ Bearer $TEMPOMIX_TOKEN}"',
        "}",
        "finish() {",
        """  while api "analyses/$id" | jq -e '.status | IN("queued", "running")' >/dev/null""",
        "  do sleep 1; done",
        """  fit=analyses/$id/fits/$(api "analyses/$id" | jq .recommended)""",
        "}",
        " \\\n  ".join(["dataset=$(api datasets", *fields]) + " | jq -r .id)",
        f"settings={shlex.quote(json.dumps(settings))}",
        """id=$(printf %s "$settings" | jq --arg id "$dataset" '.dataset_id = $id' |""",
        f"  api analyses {post} @- | jq -r .id); finish",
    ]
    for edit in result.edits:
        body = edit.model_dump_json(include={"merge", "split"}, exclude_defaults=True)
        lines.append(f"""id=$(api "$fit/edits" {post} '{body}' | jq -r .id); finish""")
    return "\n".join([*lines, 'api "$fit/files/genes.tsv" -o genes.tsv', ""])


def _form_name(name: str) -> str:
    """curl reads commas and semicolons in a file name as syntax, unless the name is quoted."""
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'
