"""Runs `beacon` in this process, for tests that take many short commands and kill none."""

import gc
import os
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from unittest.mock import patch

import pytest

from beaconlab.cli.app import main
from tests.provider_server import ProviderServer
from tests.running_support import Lab, Result, careful


class QuickLab(Lab):
    def beacon(self, *arguments, status=0):
        with (
            chdir(self.folder),
            patch.dict(os.environ, self.environment, clear=True),
            patch.object(sys, "argv", ["beacon", *map(str, arguments)]),
            patch.object(sys, "excepthook"),
            patch.object(gc, "set_threshold"),
            redirect_stdout(StringIO()) as out,
            redirect_stderr(StringIO()) as err,
            pytest.raises(SystemExit) as ended,
        ):
            main()
        assert ended.value.code == status, err.getvalue()
        return Result(status, out.getvalue(), err.getvalue())


@pytest.fixture(name="lab")
def lab_fixture(tmp_path):
    with ProviderServer(careful) as server:
        yield QuickLab(tmp_path, server)
