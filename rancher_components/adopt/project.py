"""The Pulumi project on disk: its files, and the secrets in its stack's config."""

import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import decode_source
from modulefinder import ModuleFinder
from pathlib import Path

import yaml

from rancher_providers.errors import InputError, RancherError, listing
from rancher_providers.lifecycle.redaction import Redactor

from .program import ConfigSecret, slug
from .source import MAIN

MANIFEST = "Pulumi.yaml"

_SECRET_KEY = re.compile(r"""config\.require_secret(?:_object)?\(\s*["']([\w-]+)["']""")


def name_of(folder: Path) -> str:
    """That of the project that is there, since its stacks and owner marks go by it; else the folder's."""
    manifest = folder / MANIFEST
    if not manifest.exists():
        return slug(folder.resolve().name, "-") or "rancher"
    try:
        return str(yaml.safe_load(manifest.read_bytes())["name"])
    except (yaml.YAMLError, TypeError, KeyError):
        raise InputError(f"{manifest} is not a Pulumi project file with a `name`; mend or remove it.") from None


def manifest_text(name: str, url: str) -> str:
    return yaml.safe_dump({"name": name, "runtime": "python", "description": f"Rancher at {url}"}, sort_keys=False)


def require_room(folder: Path, names: Sequence[str]) -> None:
    if taken := [name for name in names if (folder / name).exists()]:
        raise InputError(f"{folder} already has {listing(taken)}; choose another --dir, or pass --force to overwrite.")


def write(folder: Path, files: Mapping[str, str], *, force: bool) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("w" if force else "x", encoding="utf-8", newline="\n") as file:
            file.write(text)


def has_stack(folder: Path) -> bool:
    return any(folder.glob("Pulumi.*.yaml"))


def program_texts(folder: Path) -> list[str]:
    """Of its main file, if there is one, and of the files in the folder that that imports."""
    finder = ModuleFinder(path=[str(folder)])
    try:
        finder.run_script(str(folder / MAIN))
    except FileNotFoundError:
        return []
    except SyntaxError as error:
        raise InputError(f"{error.filename} is not valid Python at line {error.lineno}; mend it first.") from None
    files = [Path(name) for module in finder.modules.values() if (name := vars(module)["__file__"])]
    return [decode_source(file.read_bytes()) for file in files if file.suffix == ".py"]


def keys_in_program(folder: Path) -> list[str]:
    """The secrets that the program asks for, now that its owner may have cut it down."""
    if not (folder / MAIN).exists():
        raise InputError(f"{folder} has no {MAIN}; pass the folder that the first run wrote as --dir.")
    return list(dict.fromkeys(key for text in program_texts(folder) for key in _SECRET_KEY.findall(text)))


def set_secrets(folder: Path, secrets: Sequence[ConfigSecret], stack: str | None) -> Iterator[str]:
    """Gives each key once it is set. A value goes through a pipe: never into a file or a command line."""
    if not (pulumi := shutil.which("pulumi")):
        raise InputError("--set-secrets needs the `pulumi` command on PATH.")
    command = [pulumi, "--non-interactive", "config", "set", "--secret", *([f"--stack={stack}"] if stack else [])]
    for secret in secrets:
        piped = f"{secret.text}\n".encode()  # Pulumi drops one final line break, which may be part of the value.
        done = subprocess.run([*command, secret.key], cwd=folder, input=piped, capture_output=True, check=False)
        if done.returncode:
            redact = Redactor()
            redact.add(secret.value)
            said = redact(done.stderr.decode(errors="replace").strip())
            raise RancherError(f"`pulumi config set --secret {secret.key}` failed: {said}")
        yield secret.key
