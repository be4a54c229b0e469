import databases
import pytest


@pytest.fixture
def server(request, tmp_path, monkeypatch):
    """Fresh schemas on the server that databases.on() names, and a fresh working directory."""
    monkeypatch.chdir(tmp_path)
    with databases.open_server(request.param, tmp_path) as opened:
        yield opened
