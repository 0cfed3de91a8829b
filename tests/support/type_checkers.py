"""Run mypy or pyright on a folder of programs, as a user of the package would."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.pulumi_cli import ROOT

SOURCE_ROOTS = [str(ROOT), str(ROOT / "providers")]

# The other providers' SDKs would take mypy a minute to read, so it takes their names for `Any`. pyright reads them.
_MYPY_CONFIG = f"""\
[mypy]
strict = True
follow_imports = silent
mypy_path = {":".join(SOURCE_ROOTS)}
cache_dir = {ROOT / ".mypy_cache" / "programs"}
[mypy-pulumi_aws.*,pulumi_kubernetes.*,pulumi_rancher2.*]
follow_imports = skip
"""


def mypy(folder):
    with tempfile.TemporaryDirectory() as scratch:
        (config := Path(scratch, "mypy.ini")).write_text(_MYPY_CONFIG)
        output = _run(folder, "mypy", "--config-file", config, "--output=json", *_programs(folder))
    found = [json.loads(line) for line in output.splitlines() if line]
    return _by_place(folder, [(e["file"], e["line"], e["message"]) for e in found if e["severity"] == "error"])


def pyright(folder):
    """With `--outputjson` its wrapper does not look for a newer release, so nothing is downloaded."""
    with tempfile.TemporaryDirectory() as scratch:
        (config := Path(scratch, "pyrightconfig.json")).write_text(json.dumps({"extraPaths": SOURCE_ROOTS}))
        options = ("--outputjson", "--project", config, "--pythonpath", sys.executable)
        report = json.loads(_run(folder, "pyright", *options, *_programs(folder)))
    assert report["summary"]["filesAnalyzed"] == len(_programs(folder)), report["summary"]
    errors = [each for each in report["generalDiagnostics"] if each["severity"] == "error"]
    return _by_place(folder, [(e["file"], e["range"]["start"]["line"] + 1, e["message"]) for e in errors])


CHECKERS = {"mypy": mypy, "pyright": pyright}
"""Each checks every `*.py` directly in a folder, in one run, and returns `{file name: {line: [message, ...]}}`.

A file with no error is absent. The files are modules, so no name may be that of a package which they import.
"""


def _programs(folder):
    return sorted(Path(folder).resolve().glob("*.py"))


def _run(folder, module, *arguments):
    done = subprocess.run([sys.executable, "-m", module, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1) and (done.stdout or not done.returncode), done.stdout + done.stderr
    return done.stdout


def _by_place(folder, errors):
    places = {}
    for file, line, message in errors:
        places.setdefault(Path(folder, file).name, {}).setdefault(line, []).append(message)
    return places
