"""Every notebook runs from an empty folder and shows its plots."""

from base64 import b64decode
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_the_notebooks_are_found():
    expected = {"auditing-a-dataset", "testing-your-system", "test-a-rag-system", "task-study", "decomposition-study"}
    assert expected <= {path.stem for path in NOTEBOOKS}


@each_notebook
def test_it_is_valid_and_stores_no_output(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert not any(cell.outputs or cell.execution_count for cell in code_cells(notebook))


@each_notebook
def test_it_runs_and_shows_its_plots(path, tmp_path, monkeypatch):
    # Another backend would keep matplotlib's figures out of the notebook.
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = NotebookClient(nbformat.read(path, 4), timeout=600).execute(cwd=tmp_path)
    plotting = [cell for cell in code_cells(notebook) if "Image(" in cell.source or "plt.show(" in cell.source]
    assert plotting
    for cell in plotting:
        images = [b64decode(output.get("data", {}).get("image/png", "")) for output in cell.outputs]
        assert any(image.startswith(b"\x89PNG") for image in images), cell.source
    assert not list(tmp_path.iterdir())
