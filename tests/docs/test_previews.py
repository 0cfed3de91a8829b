"""The previews in the manual are what the CLI prints for the programs beside them."""

import re
import textwrap

from tests.docs.pages import blocks, program

REPLICAS = {'"replicas": 2': '"replicas": 3'}


def preview_after(edits, stack, page):
    """Without the heading and the lines of ids, which differ in each run."""
    stack.up()
    text = program(page)
    for old, new in edits.items():
        text = text.replace(old, new)
    stack.write(text)
    printed = re.sub(r"(?m)^ *\[(id|urn|provider)=.*\n", "", stack.preview("--diff").output)
    steps, summary = printed.partition("Stack: (same)\n")[2].split("Resources:\n")
    # Resources that do not depend on each other are printed in any order.
    steps = sorted(re.split(r"(?m)^(?=~)", textwrap.dedent(steps)), reverse=True)
    return "".join(steps) + "Resources:\n" + summary


def test_the_readme(new_stack, sim):
    stack = new_stack(program("README.md"))
    stack.configure({"url": sim.url, "ca_certs": sim.ca_certs}, secrets={"initial_password": sim.initial_password})
    assert [preview_after({'"silver"': '"gold"'} | REPLICAS, stack, "README.md")] == blocks("README.md", "diff")


def test_an_edit_beside_a_secret(new_stack, signed_in):
    page = "docs/previews.md"
    stack = new_stack(program(page), env=signed_in)
    stack.configure(secrets={"password": "the first", "next_password": "the second"})
    edits = {'require_secret("password")': 'require_secret("next_password")'} | REPLICAS
    assert [preview_after(edits, stack, page)] == blocks(page, "diff")
