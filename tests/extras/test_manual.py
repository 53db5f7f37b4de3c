import pytest

from tests.manual import PAGES, needs_extras, run_code


@pytest.mark.parametrize("page", list(filter(needs_extras, PAGES)), ids=lambda page: page.name)
def test_the_code_runs(page, tmp_path):
    run_code(page, tmp_path)
