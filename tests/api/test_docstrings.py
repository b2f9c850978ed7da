"""Every public name has a docstring that covers its arguments and has an example that runs."""

import doctest
import inspect
import re

import pytest

import beaconlab
from beaconlab.api.studies import Settings
from beaconlab.stats import contrast_interval, rate_interval
from tests.support import ROOT

PUBLIC = {name: getattr(beaconlab, name) for name in beaconlab.__all__ if name != "SAY"}
PUBLIC |= {"rate_interval": rate_interval, "contrast_interval": contrast_interval}
METHODS = {
    f"{name}.{attribute}": method
    for name, owner in PUBLIC.items()
    for attribute, method in vars(owner).items()
    if inspect.isfunction(method) and not attribute.startswith("_")
}


def is_described(argument, docstring):
    """Whether the argument is in backticks, or heads an entry under `Args` or `Attributes`."""
    entry = rf"^ +\**(\w+, )*{argument}(, \w+)*: \S"
    return f"`{argument}`" in docstring or re.search(entry, docstring, re.MULTILINE)


@pytest.mark.parametrize("name", PUBLIC | METHODS)
def test_a_docstring_describes_every_argument(name):
    documented = (PUBLIC | METHODS)[name]
    assert documented.__doc__
    is_error = inspect.isclass(documented) and issubclass(documented, Exception)
    arguments = [] if is_error else inspect.signature(documented).parameters
    public = [each for each in arguments if each != "self" and not each.startswith("_")]
    assert [each for each in public if not is_described(each, documented.__doc__)] == []


def test_the_docstring_of_run_describes_every_setting():
    docstring = beaconlab.Study.run.__doc__
    assert [each for each in Settings.__annotations__ if not is_described(each, docstring)] == []


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    if shared := re.search(r"`(\w+)` has an example", PUBLIC[name].__doc__):
        assert ">>>" in PUBLIC[shared[1]].__doc__
        return
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    for example in doctest.DocTestFinder().find(PUBLIC[name], globs={name: PUBLIC[name]}):
        runner.run(example)
    assert runner.tries
    assert not runner.failures
