import os
import signal
import sys

import pytest

from controller.cli.quick_start import tune_process

# As the program does. On a busy computer, a camera game would otherwise be ten times as dear.
tune_process()
# The tests start the program many times, and each start would compile all its source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# These games take minutes of real time and little work, so they run while the others do.
_MOSTLY_WAITING = ("test_served.py", "test_robot.py")


def pytest_configure():
    """A shell's background job ignores Ctrl-C, and so would every program that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _own_state_folder(tmp_path, monkeypatch):
    """No test may touch the journal of somebody's real toy."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setattr("platformdirs.user_state_path", lambda *a, **k: tmp_path / "state")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """With `--dist loadgroup`, one worker starts each browser, and each file's costly fixtures."""
    if config.pluginmanager.hasplugin("xdist"):
        for item in items:
            browser = item.callspec.params.get("browser") if hasattr(item, "callspec") else None
            item.add_marker(pytest.mark.xdist_group(browser or item.nodeid.partition("::")[0]))
        items.sort(key=lambda item: item.path.name not in _MOSTLY_WAITING)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(nextitem):
    try:
        return (yield)
    finally:
        browsers = sys.modules.get("tests.support.browser")
        if browsers and "browser" not in getattr(nextitem, "fixturenames", ()):
            browsers.close_browsers()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if not item.get_closest_marker("own_arm"):
        _forbid_skip(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    _forbid_skip(report)
    return report


def _forbid_skip(report):
    if report.skipped and os.environ.get("HANOI_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"HANOI_NO_SKIPS is set, and this skipped: {report.longrepr}"
