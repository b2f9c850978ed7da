"""The manual's Python examples run in an empty folder, beside the checkout's examples."""

from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(Path(__file__).parent.parent / "examples")
    monkeypatch.chdir(tmp_path)
