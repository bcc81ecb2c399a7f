"""What import-linter cannot check about the shape of the source."""

import ast
from collections import Counter
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parents[1]


def nodes(package, kind):
    files = sorted((ROOT / package).rglob("*.py"))
    return [node for file in files for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, kind)]


def test_the_model_package_imports_only_what_a_layer_of_the_toolkit_lists():
    imports = [node for node in nodes("model", ast.ImportFrom) if node.module.partition(".")[0] == "urqa"]
    wanted = {(node.module, alias.name) for node in imports for alias in node.names}
    assert len(wanted) > 50
    assert [pair for pair in wanted if pair[1] not in getattr(import_module(pair[0]), "__all__", ())] == []


def test_no_two_public_classes_share_a_name():
    names = Counter(node.name for package in ("toolkit", "model") for node in nodes(package, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
