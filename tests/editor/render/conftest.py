from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.editor.render.offscreen import OffscreenRenderer


@pytest.fixture(scope="module")
def offscreen():
    with ThreadPoolExecutor(1) as thread:
        stack = ExitStack()
        yield OffscreenRenderer(thread, stack)
        thread.submit(stack.close).result()
