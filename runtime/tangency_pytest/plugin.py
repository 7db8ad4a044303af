"""Lets pytest collect `*.test.json` scene tests. It is installed with Tangency."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from tangency_pytest.discovery import SUFFIX, is_scene_test

_ALLOW = "tangency_allow_scripts"
_HELP = "let scene tests run their scenes' Python scripts"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("tangency").addoption(
        "--tangency-allow-scripts", action="store_true", help=_HELP
    )
    parser.addini(_ALLOW, _HELP, type="bool", default=False)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if is_scene_test(file_path):
        return SceneTestFile.from_parent(parent, path=file_path)
    return None


class SceneTestFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield SceneTestItem.from_parent(self, name=self.path.name.removesuffix(SUFFIX))


class SceneTestItem(pytest.Item):
    def runtest(self) -> None:
        from tangency.testing.running import run_test

        allowed = self.config.getoption(_ALLOW) or self.config.getini(_ALLOW)
        outcome = run_test(self.path, allow_scripts=bool(allowed))
        if not outcome.passed:
            hint = "\nIn pytest, the option is --tangency-allow-scripts."
            pytest.fail(str(outcome) + hint * ("--allow-scripts" in outcome.error), pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"scene test {self.name}"
