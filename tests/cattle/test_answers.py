"""Answers files, as people save them."""

import json
import shlex
import subprocess

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from rancher_components import InputError, cattle
from rancher_providers.cattle.catalog_id import CatalogId

CLEAN = {"NFS_SERVER": "nfs.example.test", "OPTS": "a=b,c"}
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")

    def answers_of(name, content, **args):
        if content is not None:
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        args = {"environment_id": "1a5", "catalog_id": "library/nfs", "answers_file": folder / name, **args}
        return cattle.Stack.inputs_from("nfs", args)["answers"]

    return answers_of


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("answers.txt", "NFS_SERVER=nfs.example.test\nOPTS=a=b,c", CLEAN),
        ("answers.env", "\ufeff# Note\r\n\r\n  NFS_SERVER = nfs.example.test \r\nexport OPTS=a=b,c\r\n", CLEAN),
        ("answers", "NFS_SERVER=nfs.example.test\rOPTS=a=b,c\r", CLEAN),
        ("answers.env", "BARE\nEMPTY=\nCOLOUR=#fff\nA=1\nA=1", {"BARE": "", "EMPTY": "", "COLOUR": "#fff", "A": "1"}),
        ("a.env", 'A="one\r\ntwo=="\r\nB=\'# $x\\n\' # Note\r\nC=""', {"A": "one\ntwo==", "B": "# $x\\n", "C": ""}),
        ("a.env", 'export\tA = "5\\$ \\"x\\" \\\n\\d 5$"\nB=1\nexport B', {"A": '5$ "x" \\d 5$', "B": "1"}),
        ("a.env", "A='it'\\''s'\n\n  # B='\nC='\n\n# x\n'", {"A": "it's", "C": "\n\n# x\n"}),
        ("ANSWERS.YML", "\ufeff---\r\nNFS_SERVER: nfs.example.test # Note\r\nOPTS: 'a=b,c'\r\n", CLEAN),
        ("a.yaml", "A: 1.10\nB: 0755\nC: no", {"A": "1.10", "B": "0755", "C": "no"}),
        ("a.yaml", "A: True\nB: 'True'", {"A": "true", "B": "True"}),
        ("a.yaml", "A:\nB: ~\nC: 'null'", {"A": "", "B": "", "C": "null"}),
        ("a.json", '{"A": NaN}', {"A": "NaN"}),
        ("a.yaml", "# Nothing yet\n", {}),
        ("a.json", '\ufeff{\r\n\t"A": 1.10, "B": true, "C": null}', {"A": "1.10", "B": "true", "C": ""}),
    ],
)
def test_reads(read, name, content, expected):
    assert read(name, content) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("missing.env", None, "cannot be read: No such file"),
        ("a.env", "A=hunter2".encode("utf-16"), "save it as UTF-8"),
        ("a.env", "", "is empty"),
        ("a.env", 'A="\n"\nB="hunter2\nC=1', "quotes at line 3"),
        ("a.env", 'A="hunter2\nB="b"', "quotes at line 1"),
        ("a.env", 'A="hunter2"x', "quotes at line 1"),
        ("a.env", 'A="hunter2";', "quotes at line 1"),
        ("a.env", 'A="hunter2" B="b"', "quotes at line 1"),
        ("a.env", 'A="hunter2" B=b', "quotes at line 1"),
        ("a.env", "A=$'hunter2\\n'", "quotes at line 1"),
        ("a.env", "A=\u201chunter2\u201d", "quotes at line 1"),
        ("a.env", 'A="hunter2$B"', "at line 1, which a shell would substitute"),
        ("a.env", 'A="$(cat hunter2)"', "at line 1, which a shell would substitute"),
        ("a.env", 'A="`cat hunter2`"', "at line 1, which a shell would substitute"),
        ("a.env", "A=hunter2\\\nmore", "at line 1 that a shell and Rancher's CLI read differently"),
        ("a.env", "A=hunter2\\ x", "read differently"),
        ("a.env", "export A=hunter2$B", "read differently"),
        ("a.env", "export A=hunter2 B=b", "read differently"),
        pytest.param("a.env", 'A="' + "\\\"'" * 300_000, "quotes at line 1", id="many quotes"),
        ("a.env", "A=hunter2 # Note", "# at line 1"),
        ("a.env", "A: hunter2", "not KEY=VALUE at line 1"),
        ("a.env", "A=1\nA=hunter2", "'A' two different answers"),
        ("a.yml", "A: 1\nA: hunter2", "'A' two different answers"),
        ("a.json", '{"A": 1, "A": "hunter2"}', "'A' two different answers"),
        ("a.yml", "A=hunter2", "needs a name such as `.env`"),
        ("a.yml", "A:\n  B: hunter2", "nests something under 'A'"),
        ("a.yml", "A: 'hunter2", "not valid YAML"),
        ("a.json", '{"A": "hunter2",}', "not valid JSON at line 1"),
        pytest.param("a.json", "[" * 500_000, "nested", id="deep"),
        pytest.param("a.yml", BOMB, "too large", id="alias bomb"),
        pytest.param("a.env", "A=" + "x" * 2**20, "too large", id="long"),
        pytest.param("a.env", "".join(f"A{n}=1\n" for n in range(1001)), "1,000 answers", id="many"),
    ],
)
def test_refuses_with_the_cause_but_not_the_value(read, name, content, message):
    with pytest.raises(InputError, match=f"`answers_file` .*{message}") as raised:
        read(name, content)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "value",
    ["it's", "pa$$word", "${B}", "CORP\\me", '{"a": "b"}', '-Dname="a b"', '"Ops" <ops@example.test>', "a;b c=d"],
)
def test_an_unquoted_value_stays_as_ranchers_cli_reads_it(read, value):
    assert read("a.env", f"A={value}\nB=1") == {"A": value, "B": "1"}


@given(st.text("a1=#'\"\\$` \t\né", max_size=12))
def test_what_is_quoted_for_a_shell_is_read_back(read, value):
    escaped = "".join(f"\\{each}" if each in '"\\$`' else each for each in value)
    assert read("a.env", f'export A={shlex.quote(f" {value}")}\nB="{escaped}" # Note') == {"A": f" {value}", "B": value}


@given(
    st.lists(st.sampled_from(["'a\\'", "'\n'", '"\\\n"', '"\\n\\\\"', '"5$"', '"\'"', '"\\$ #"', "\\'"]), max_size=4)
)
def test_quoted_pieces_are_joined_as_a_shell_joins_them(read, pieces):
    line = f"A=''{''.join(pieces)}"
    by_shell = subprocess.run(["sh", "-c", f'{line}\nprintf %s "$A"'], capture_output=True, text=True, check=True)
    assert read("a.env", line) == {"A": by_shell.stdout}


def test_answers_override_the_file(read):
    assert read("a.env", "A=1\nB=2", answers={"B": 0.5, "C": False}) == {"A": "1", "B": "0.5", "C": "false"}


@given(st.dictionaries(st.from_regex(r"[A-Z][A-Z_]{0,8}", fullmatch=True), st.text(), max_size=5))
def test_what_yaml_and_json_write_is_read_back(read, answers):
    assert read("a.json", json.dumps(answers)) == answers
    assert read("a.yml", yaml.safe_dump(answers, default_style='"')) == answers


@given(st.sampled_from(["a.env", "a.yml", "a.json"]), st.text("A1=:#'\"[]{}&*!?-,|> \t\r\n\0é", max_size=24))
def test_any_text_gives_flat_answers_or_a_message(read, name, text):
    try:
        assert all(isinstance(value, str) for value in read(name, text).values())
    except InputError as error:
        assert "`answers_file`" in str(error)


@given(st.text("ab1.:*/ ", max_size=12))
def test_a_catalog_id_is_written_as_it_was_read(text):
    parsed = CatalogId.parse(text)
    assert parsed is None or str(parsed) == text
