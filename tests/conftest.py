import os

import pytest
from hypothesis import settings

from tests.outside import SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
for name in [name for name in os.environ if name.startswith("SAGEWIRE_")]:
    if name != "SAGEWIRE_CACHE":
        del os.environ[name]


def pytest_sessionfinish(session):
    """In CI, a test that skips is a test that is not being run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and SHARED.is_dir() and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
