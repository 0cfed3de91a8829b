"""Invented templates: the `community` catalog, and what any other repository URL serves.

`community:wiki` is a user template whose revision 1 has every type of question. Its default revision, 3, fits no 1.6
server, and 2 upgrades only from 1. Other repositories serve `hello` and `infra*agent`.
"""

from rancher_sim.cattle.catalog.templates import Question, Revision, Template

_WIKI_COMPOSE = """\
version: '2'
services:
  wiki:
    image: simulated/wiki:VERSION
    ports:
      - ${PORT}:80
    environment:
      TITLE: ${TITLE}
      ADMIN_PASSWORD: ${ADMIN_PASSWORD}
      THEME: ${THEME}
      SITE: '{{ .Stack.Name }}'
  {{- if eq .Values.SEARCH "true" }}
  search:
    image: simulated/search
  {{- end }}
"""

_HELLO_COMPOSE = """\
hello:
  image: simulated/hello:VERSION
  environment:
    GREETING: ${GREETING}
    LOG_LEVEL: ${LOG_LEVEL}
"""

_WIKI_QUESTIONS = (
    Question("TITLE", default="Wiki", required=True, max_length=40),
    Question("ADMIN_PASSWORD", "password", required=True, min_length=8),
    Question("PORT", "int", "8080", required=True, min=1, max=65535),
    Question("SEARCH", "boolean", "false"),
    Question("THEME", "enum", "light", options=("light", "dark")),
)
_LATER_WIKI_QUESTIONS = (
    *_WIKI_QUESTIONS,
    Question("CACHE_RATIO", "float", "0.5"),
    Question("FOOTER", "multiline"),
    Question("LICENCE_KEY", "masked"),
    Question("SLUG", valid_chars="a-z0-9-"),
    Question("OWNER", invalid_chars="<>"),
    Question("OPENS_ON", "date"),
    Question("DATABASE", "service"),
    Question("TLS_CERTIFICATE", "certificate"),
    Question("SMTP_SECRET", "secret"),
)


def _wiki(
    number: int, version: str, questions: tuple[Question, ...], *, rancher_from: str = "", upgrade_from: str = ""
) -> Revision:
    compose = _WIKI_COMPOSE.replace("VERSION", version)
    return Revision(number, version, compose, {"wiki": {"scale": 1}}, questions, rancher_from, "", upgrade_from)


def _hello(number: int | None, version: str) -> Revision:
    compose = _HELLO_COMPOSE.replace("VERSION", version)
    return Revision(number, version, compose, questions=(Question("GREETING", default="hello"),))


_WIKI = Template(
    "wiki",
    "Wiki",
    (
        _wiki(0, "1.0.0", _WIKI_QUESTIONS),
        _wiki(1, "1.1.0", _LATER_WIKI_QUESTIONS),
        _wiki(2, "2.0.0", _LATER_WIKI_QUESTIONS, upgrade_from=">=1.1.0"),
        # The default version, and too new for every 1.6 server.
        _wiki(3, "3.0.0", _LATER_WIKI_QUESTIONS, rancher_from="v1.7.0"),
    ),
    categories=("Documentation",),
)
_HELLO = Template("hello", "Hello", (_hello(0, "1.0.0"), _hello(None, "1.1.0")))
_AGENT = Template(
    "agent",
    "Agent",
    (Revision(0, "0.1.0", "agent:\n  image: simulated/agent\n  labels:\n    io.rancher.scheduler.global: 'true'\n"),),
    base="infra",
)

COMMUNITY = (_WIKI,)
ANY_REPOSITORY = (_HELLO, _AGENT)
