import re
import subprocess
import sys

import pytest

import planmend
from tests.manual import PAGES, needs_extras, run_code


def test_the_public_names_are_few():
    assert " ".join(planmend.__all__) == (
        "Action Agent InputError Percept Watch make make_vec run_trial summarise write_artifacts"
    )
    assert all(getattr(planmend, name).__name__ == name for name in planmend.__all__)


def test_importing_loads_nothing_heavy():
    code = "import sys, planmend.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "pydantic", "networkx", "matplotlib", "PIL", "kairos"} & set(loaded)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_code_runs_and_their_links_resolve(page, tmp_path):
    if not needs_extras(page):
        run_code(page, tmp_path)
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
        assert (page.parent / target).exists(), target
