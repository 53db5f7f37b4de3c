import pytest

import planmend
from planmend.envs.arm import simulator
from tests.support import ROOT


def test_without_the_extra_the_message_has_the_command(monkeypatch):
    monkeypatch.setattr(simulator, "find_spec", lambda name: None)
    with pytest.raises(planmend.InputError) as caught:
        planmend.make("FetchPlace")
    assert f'pip install "{ROOT}[fetch]"' in str(caught.value)
