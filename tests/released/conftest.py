import zipfile
from pathlib import Path

import pytest


@pytest.fixture
def stored():
    return Path(__file__).parent / "stored"


@pytest.fixture
def old_work(stored, tmp_path, monkeypatch):
    with zipfile.ZipFile(stored / "work.zip") as archive:
        archive.extractall(folder := tmp_path / "work")
    monkeypatch.setenv("DECODEBOOK_WORK", str(folder))
    return folder
