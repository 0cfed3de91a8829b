"""Each page's Python blocks, taken as one program, pass mypy and pyright."""

import re

import pytest

from tests.docs.pages import PYTHON_PAGES, program
from tests.support.type_checkers import CHECKERS

MISTAKE = 'import rancher_components as rancher\nrancher.Project("web", clustr_id="local")\n'


@pytest.mark.parametrize("checker", CHECKERS)
def test_the_programs_have_no_type_error(checker, tmp_path):
    for page in PYTHON_PAGES:
        (tmp_path / (re.sub(r"\W", "_", page) + ".py")).write_text(program(page))
    (tmp_path / "mistake.py").write_text(MISTAKE)
    errors = CHECKERS[checker](tmp_path)
    assert errors.pop("mistake.py").keys() == {2}
    assert errors == {}
