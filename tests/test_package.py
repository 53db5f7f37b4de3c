import re
import subprocess
import sys

import pytest

import planmend
from tests.support import ROOT


def test_the_public_names_are_few():
    assert " ".join(planmend.__all__) == (
        "Action Agent InputError Percept Watch make make_vec run_trial summarise write_artifacts"
    )
    assert all(getattr(planmend, name).__name__ == name for name in planmend.__all__)


def test_importing_loads_nothing_heavy():
    code = "import sys, planmend.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "pydantic", "networkx", "matplotlib", "PIL", "kairos"} & set(loaded)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_the_docs_code_runs_and_their_links_resolve(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = page.read_text()
    namespace = {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, namespace)
    for target in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert (page.parent / target).exists(), target
