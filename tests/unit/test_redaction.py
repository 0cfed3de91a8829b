import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rancher_providers.lifecycle.redaction import Redactor


def redacted(secret, text):
    redact = Redactor()
    redact.add(secret)
    return redact(text)


@given(st.text(st.characters(codec="utf-8"), max_size=12))
def test_a_secret_is_masked_in_every_form_a_server_may_echo(noise):
    secret = f"marker{noise}marker"
    encoded = base64.b64encode(secret.encode()).decode()
    forms = [
        secret,
        json.dumps(secret),
        json.dumps(json.dumps(secret)),
        json.dumps(secret, ensure_ascii=False),
        encoded,
    ]
    result = redacted({"data": [{"key": secret}]}, " ".join(forms))
    assert "marker" not in result
    assert encoded not in result


def test_one_line_of_a_key_is_masked_too():
    assert redacted("-----BEGIN-----\nsecond-line-here\n", "bad line second-line-here") == "bad line [secret]"


def test_a_short_secret_does_not_blank_out_other_words():
    assert redacted("pass", "bad password: pass") == "bad password: [secret]"


def test_tokens_are_masked_even_if_nobody_named_them():
    assert redacted("x", f"got token-abcde:{'k' * 54}") == "got token-abcde:[secret]"


def test_a_short_password_of_punctuation_is_masked():
    assert redacted("!@#$", "bad password !@#$") == "bad password [secret]"


def test_a_secret_that_is_only_a_slash_leaves_addresses_readable():
    assert (
        redacted({"MOUNT_DIR": "/"}, "waiting for http://127.0.0.1/ to answer")
        == "waiting for http://127.0.0.1/ to answer"
    )


@pytest.mark.parametrize("before", ["", "a", "ab"])
def test_a_secret_inside_nested_base64_is_masked(before):
    redact = Redactor()
    redact.add("hunter2-and-more")
    login = base64.b64encode(f"{before}:hunter2-and-more".encode()).decode()
    config = base64.b64encode(f'{before}{{"auth": "{login}"}}'.encode()).decode()
    assert (
        redact(f"bad data {config} at /api/v1/namespaces/default") == "bad data [secret] at /api/v1/namespaces/default"
    )


def test_a_login_in_a_url_is_masked_unasked():
    text = "https://token@a.test/x amqp://me:pw@b.test ssh://git@c.test https://d.test/me@e"
    assert Redactor()(text) == text.replace("token", "[secret]").replace("me:pw", "[secret]")
