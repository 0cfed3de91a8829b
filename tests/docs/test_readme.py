"""The README's preview is what the CLI prints for the README's program."""

import re
import textwrap

from tests.docs.pages import blocks

EDITS = {'"tier": "silver"': '"tier": "gold"', '"replicas": 2': '"replicas": 3'}


def test_the_preview_is_real(new_stack, rancher_sim):
    (program,), (shown,) = blocks("README.md", "python"), blocks("README.md", "diff")
    sim, stack = rancher_sim, new_stack(program, name="dev")
    stack.configure({"url": sim.url, "ca_certs": sim.ca_certs}, secrets={"initial_password": sim.initial_password})
    stack.up()
    for old, new in EDITS.items():
        program = program.replace(old, new)
    stack.write(program)
    printed = re.sub(r"(?m)^ *\[(id|urn|provider)=.*\n", "", stack.preview("--diff").output)
    steps, summary = printed.partition("Stack: (same)\n")[2].split("Resources:\n")
    # Resources that do not depend on each other are printed in any order.
    steps = sorted(re.split(r"(?m)^(?=~)", textwrap.dedent(steps)), reverse=True)
    assert "".join(steps) + "Resources:\n" + summary == shown
