"""mypy and pyright pass the examples, and find each mistake that is put into a copy of one."""

from pathlib import Path

import pytest

from tests.support.pulumi_cli import ROOT
from tests.support.type_checkers import CHECKERS
from tests.typing.mistakes import Mistake, mistakes_in

FILES = {file.parent.name: file for file in sorted(ROOT.glob("examples/*/__main__.py"))}
FILES["other-arguments"] = Path(__file__).with_name("other_arguments.py")
PROGRAMS = {f"example_{name.replace('-', '_')}.py": file.read_text() for name, file in FILES.items()}

EDITS = [
    ("machine-pools", '"quantity": 3', '"quantity": "3"'),
    ("machine-pools", '["etcd", "controlplane"]', '["etcd", "control-plane"]'),
    ("machine-pools", '"name": "servers", ', ""),
    ("machine-pools", 'config.get_int("workers", 2)', 'config.get("workers", "2")'),
    ("machine-pools", "root_size=40", 'root_size="40"'),
    ("hosted-eks", '"min_size": 2', '"minSize": 2'),
    ("first-boot", "system=True", "sytem=True"),
    ("whole-rancher", 'namespaces=["web", "web-staging"]', "namespaces=[prod.id]"),
    ("aws", "workers=", "worker="),
    ("cattle-nfs", 'server=config.require("nfs_server")', 'server=config.get_int("nfs_server")'),
    ("other-arguments", '{"sp_cert": text}', '{"sp_cert": text, "tenant_id": text}'),
]


def edited(example, right, wrong):
    source = FILES[example].read_text()
    assert source.count(right) == 1, right
    return Mistake(f"{example}: {wrong or 'no ' + right}", source.replace(right, wrong), range(source.count("\n") + 1))


MISTAKES = [
    *(each._replace(label=f"{name}: {each.label}") for name in FILES for each in mistakes_in(FILES[name].read_text())),
    *(edited(*each) for each in EDITS),
]


@pytest.fixture(scope="module", params=CHECKERS)
def errors(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    copies = {f"mistake_{number}.py": each.source for number, each in enumerate(MISTAKES)}
    for name, source in (PROGRAMS | copies).items():
        (folder / name).write_text(source)
    return CHECKERS[request.param](folder)


def test_the_examples_have_no_error(errors):
    assert {name: errors[name] for name in PROGRAMS if name in errors} == {}


def test_every_mistake_is_found_where_it_is(errors):
    assert len(MISTAKES) > 150
    found = [errors.get(f"mistake_{number}.py", {}).keys() for number in range(len(MISTAKES))]
    assert [each.label for each, lines in zip(MISTAKES, found, strict=True) if not lines & {*each.lines}] == []
