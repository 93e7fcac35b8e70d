import logging
import sys

import pytest

from ufz_dagster.progress import STEP_LOG, Progress


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_terminal_gets_one_bar_and_a_log_gets_lines(capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    with Progress("town", 3).shown(True):
        for step in ("roads", "pois", "report"):
            STEP_LOG.info(step)
        logging.getLogger("ufz_dagster.orchestration.resources").info("the map is ready")
    said = capsys.readouterr().err
    assert said.count("\n") == (1 if is_terminal else 4) and "the map is ready\n" in said
    assert ("2/3, about" if is_terminal else "town [2/3] pois\n") in said
