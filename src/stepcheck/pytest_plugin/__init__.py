"""The options of the pytest plugin. Every test run loads this, so the rest is imported only on request."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("stepcheck")
    group.addoption(
        "--stepcheck", action="store_true", help="test notes and derivation modules: no step may be refuted"
    )
    group.addoption(
        "--stepcheck-proved", action="store_true", help="the same, and every claim must be proved"
    )
    parser.addini(
        "stepcheck_modules", "patterns of the derivation modules to run", "args", default=["derivations/*.py"]
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("stepcheck") or config.getoption("stepcheck_proved"):
        config.pluginmanager.import_plugin("stepcheck.pytest_plugin.collection")
