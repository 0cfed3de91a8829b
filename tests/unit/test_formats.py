"""Input as people type it gives the clean value or one sentence."""

import time

import pytest
import trustme
import yaml
from hypothesis import given
from hypothesis import strategies as st

from rancher_components import Project
from rancher_providers.client.http import local_part, path
from rancher_providers.lifecycle.marks import Mark, split_mark, with_mark
from rancher_providers.rancher2.api.formats import LABELS
from rancher_providers.schema.addresses import CERTIFICATES, SERVER_URL
from rancher_providers.schema.documents import DOCUMENT
from rancher_providers.schema.formats import FLAG, SECONDS, Invalid
from rancher_providers.schema.go_yaml import MAX_DEPTH, MAX_SIZE
from rancher_providers.schema.quantities import QUANTITY
from tests.support.strategies import documents


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("https://rancher.example.test/", "https://rancher.example.test"),
        ("https://rancher.example.test/v3", "https://rancher.example.test"),
        ("https://rancher.example.test:8443/dashboard/c/local?x=1#y", "https://rancher.example.test:8443"),
        ("HTTPS://Rancher.Example.Test:443", "https://rancher.example.test"),
        ("\ufeff rancher.example.test\r\n", "https://rancher.example.test"),
        ("localhost:8443", "https://localhost:8443"),
        ("http://[::1]:8080/v2-beta", "http://[::1]:8080"),
    ],
)
def test_urls_are_tidied(typed, clean):
    assert SERVER_URL.parse(typed) == clean


@pytest.mark.parametrize("typed", ["", "ftp://host", "https://", "https://a b", "https://h:port", "https://u:p@h", 5])
def test_bad_urls_are_refused(typed):
    with pytest.raises(Invalid):
        SERVER_URL.parse(typed)


@given(st.text())
def test_any_text_gives_a_stable_url_or_a_sentence(text):
    try:
        url = SERVER_URL.parse(text)
    except Invalid as error:
        assert str(error).endswith(".")
    else:
        assert SERVER_URL.parse(url) == url


def test_a_certificate_survives_windows_and_comments():
    pem = trustme.CA().cert_pem.bytes().decode()
    assert CERTIFICATES.parse("\ufeff# Zertifikat für Tests\r\n" + pem.replace("\n", " \r\n")) == pem


@pytest.mark.parametrize("typed", ["ca.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----"])
def test_what_is_not_a_certificate_is_refused(typed):
    with pytest.raises(Invalid, match="not a file name"):
        CERTIFICATES.parse(typed)


def test_text_from_config_means_what_it_says():
    assert [FLAG.parse(word) for word in ("false", "False", "0", "TRUE", True)] == [False, False, False, True, True]
    assert [SECONDS.parse(number) for number in ("30", 30.0)] == [30, 30]
    assert LABELS.parse({"replicas": 2, "on": True, "gone": None}) == {"on": "true", "replicas": "2"}


@pytest.mark.parametrize(
    ("left", "right", "same"),
    [("1Gi", "1024Mi", True), ("500m", 0.5, True), ("1e3", "1k", True), (2, "2000m", True), ("1G", "1Gi", False)],
)
def test_quantities_compare_by_amount(left, right, same):
    assert QUANTITY.same(QUANTITY.parse(left), QUANTITY.parse(right)) is same


def test_text_that_rancher_would_trim_is_trimmed_first():
    inputs = Project.inputs_from("web", {"cluster_id": "local", "description": "Web\n", "annotations": {"a": " b\r\n"}})
    assert (inputs["description"], inputs["annotations"]) == ("Web", {"a": "b"})


def test_yaml_is_read_as_helm_reads_it():
    text = "\ufeff---\r\nday: 2026-01-01\r\nat: 12:30\r\non: yes\r\ngone: null\r\nbig: 9007199254740993\r\n80: http\r\n"
    expected = {"day": "2026-01-01", "at": "12:30", "true": True, "gone": None, "big": 2**53 + 1, "80": "http"}
    assert DOCUMENT.parse(text) == expected


@pytest.mark.parametrize(
    ("typed", "value"),
    [("n", False), ("Y", True), ("1e3", 1000), ("-.5", -0.5), ("0o17", 15), ("089", 89), ("'n'", "n")],
)
def test_scalars_on_which_yaml_parsers_disagree_go_helms_way(typed, value):
    assert repr(DOCUMENT.parse(f"a: {typed}")["a"]) == repr(value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a: [&x 1, *x, &x 2, *x]", [1, 1, 2, 2]),
        ("b: &x {k: &x 1}\na: *x", 1),
        ("a: {p: 1}\na: {q: 2}", {"q": 2}),
        ("b: &b {k: 2}\na: {<<: *b, k: 1}", {"k": 1}),
        ("b: &b {k: 2}\na: {k: 1, <<: *b}", {"k": 2}),
        ("a: {<<: [{k: 1}, {k: 2, j: 2}]}", {"k": 1, "j": 2}),
        (
            "a: {1: a, on: b, 0: c, n: d, 010: e, 1.10: f}",
            {"1": "a", "true": "b", "0": "c", "false": "d", "8": "e", "1.1": "f"},
        ),
        ("a: [<<, 0640]", ["<<", 416]),
    ],
)
def test_anchors_merges_and_keys_give_what_helm_gives(text, value):
    assert DOCUMENT.parse(text)["a"] == value


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("a: 1\nb: *c", "line 2: found an alias with no anchor"),
        ("a: {{ name }}", "a template that was not filled in"),
        ("a: {<<: 1}", "`<<` takes a mapping"),
        ({80: "a", "80": "b"}, "one key in two spellings"),
    ],
)
def test_a_document_that_has_no_one_meaning_is_refused(typed, message):
    with pytest.raises(Invalid, match=message):
        DOCUMENT.parse(typed)


@pytest.mark.parametrize(
    ("text", "cause"), [("a:\n\tb: 1", "not tabs"), ("a:\xa01\nb: 2", "no-break"), ("```yaml\na: 1\n```", "``` lines")]
)
def test_what_pasting_has_done_is_named(text, cause):
    with pytest.raises(Invalid, match=cause):
        DOCUMENT.parse(text)


@given(documents)
def test_a_document_is_the_same_as_a_mapping_as_yaml_and_after_the_state(document):
    parsed = DOCUMENT.parse(document)
    assert DOCUMENT.same(DOCUMENT.parse(yaml.safe_dump(document, default_style='"')), parsed)
    assert DOCUMENT.same(DOCUMENT.from_state(DOCUMENT.to_state(parsed)), parsed)


@given(st.text(alphabet="ab:-[]{}&*!|>'\"%@#?,< \n\t\0"))
def test_any_text_gives_a_document_or_a_sentence(text):
    try:
        assert isinstance(DOCUMENT.parse(text), dict)
    except Invalid as error:
        assert str(error).endswith(".")


def test_a_yaml_error_names_the_line_but_quotes_nothing():
    with pytest.raises(Invalid, match="line 2") as caught:
        DOCUMENT.parse("user: me\npassword: !hunter2-marker x")
    assert "hunter2" not in str(caught.value)


def nested(depth):
    document = {}
    for _ in range(depth):
        document = {"a": document}
    return document


def shared_halves(depth):
    half = ["x"]
    for _ in range(depth):
        half = [half, half]
    return {"a": half}


TOO_MUCH = {
    "alias bomb": "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)),
    "merge bomb": "a0: &a0 {k: x}\n" + "".join(f"a{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}]}}\n" for n in range(1, 60)),
    "repeated long text": f"a: &a {'x' * 100_000}\nb: [{', '.join(['*a'] * 20)}]",
    "self reference": "a: &a [*a]",
    "deep text": "a: " + "[" * 500_000,
    "long text": "a: " + "x" * MAX_SIZE,
    "deep mapping": nested(MAX_DEPTH + 1),
    "shared halves": shared_halves(50),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_past_the_limits_is_refused_quickly(name):
    started = time.process_time()
    with pytest.raises(Invalid, match=r"too large|levels deep|nesting depth"):
        DOCUMENT.parse(TOO_MUCH[name])
    assert time.process_time() - started < 2


def test_text_stays_text_in_a_path():
    assert path("v3", "a/../b?c#d e") == "/v3/a%2F..%2Fb%3Fc%23d%20e"


@pytest.mark.parametrize("link", ["https://other.test/v3/x?marker=a", "https://other.test//v3/x?marker=a"])
def test_a_link_loses_its_host(link):
    assert local_part(link) == "/v3/x?marker=a"


@given(st.text(), st.text(min_size=1))
def test_a_mark_comes_back_out_of_any_description(description, name):
    mark = Mark.new(f"urn:pulumi:stack::project::type::{name}")
    assert split_mark(with_mark(description, mark)) == (description, mark)
