"""Answers for variables that a template uses but does not ask about."""

import pytest

from rancher_components import cattle
from rancher_providers.cattle.variables import used_in

ENVIRONMENTS = """\
web:
  environment:
    - LISTED
    - SET=1
  {{- if true }}
    # Note
    - "QUOTED"
  {{- end }}
  links:
    - db
db:
  environment:
    BLANK:
    SET: {{ .Stack.Name }}
  labels:
    other:
cache:
  environment: [INLINE, SET=1]
job:
  environment:
  - LEVEL
"""


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("image: $A/${B}:${C:-1}${D-2}", {"A", "B", "C", "D"}),
        ("command: echo $$SHELLS $${OWN} $$$A 5$", {"A"}),
        ('{{- if eq .Values.A "B" }}{{ $.Values.C | quote }}{{ index .Values "d.e" }}', {"A", "C", "d.e"}),
        (ENVIRONMENTS, {"LISTED", "QUOTED", "BLANK", "INLINE", "LEVEL"}),
        (ENVIRONMENTS.replace("\n", "\r\n"), {"LISTED", "QUOTED", "BLANK", "INLINE", "LEVEL"}),
        ("web:\n  environment: [", set()),
    ],
)
def test_the_variables_of_compose_text(text, names):
    assert used_in(text) == names


@pytest.fixture
def hello(site):
    """Arguments for a template that asks for GREETING, and uses LOG_LEVEL too."""
    site.make(cattle.Catalog, "mine", url="https://git.example.test/mine.git")
    return {"catalog_id": "mine:hello:0"}


def test_an_answer_without_a_question_is_sent_changed_and_emptied(site, hello):
    stack = site.make(cattle.Stack, "hello", **hello, answers={"LOG_LEVEL": "debug"})
    assert site.row("stack", name="hello")["environment"] == {"GREETING": "hello", "LOG_LEVEL": "debug"}
    assert stack.refresh().plan() == "same"
    for answers, level in (({"LOG_LEVEL": "info"}, "info"), (None, "")):
        stack.update(answers=answers)
        assert site.row("stack", name="hello")["environment"] == {"GREETING": "hello", "LOG_LEVEL": level}
        assert stack.refresh().plan() == "same"


def test_one_that_is_not_declared_is_not_sent(site, hello):
    site.make(cattle.Stack, "hello", **hello)
    assert site.row("stack", name="hello")["environment"] == {"GREETING": "hello"}


def test_a_misspelt_one_is_refused(site, hello):
    site.fail(
        "`LOG_LEVL` is not a .*did you mean `LOG_LEVEL`", cattle.Stack, "hello", **hello, answers={"LOG_LEVL": "1"}
    )
    assert site.steer.rows("stack", name="hello") == []
