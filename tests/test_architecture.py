"""Rules of the source that import-linter cannot hold."""

import ast
import re
from collections import Counter
from pathlib import Path

import tempomix
from tempomix.models.registry import MODELS

PACKAGE = Path(tempomix.__file__).parent
NODES = [
    (path.relative_to(PACKAGE), node)
    for path in PACKAGE.rglob("*.py")
    for node in ast.walk(ast.parse(path.read_text()))
]


def test_no_class_name_is_defined_twice():
    names = Counter(node.name for _, node in NODES if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_nothing_outside_the_models_compares_with_a_models_name():
    def names_a_model(node):
        texts = {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)}
        return texts & MODELS.keys() and re.search(r"model\b(?!\.)", ast.unparse(node))

    comparisons = [
        (path, node) for path, node in NODES if isinstance(node, ast.Compare | ast.Match)
    ]
    assert len(comparisons) > 500
    found = [f"{path}:{node.lineno}" for path, node in comparisons if names_a_model(node)]
    assert [place for place in found if not place.startswith("models/")] == []
