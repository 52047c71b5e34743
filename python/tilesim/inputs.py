"""Turns Python's values into the program's arguments and files."""
from __future__ import annotations

import json
import os
from contextlib import ExitStack
from typing import Any, Mapping, Sequence, Union

from .errors import InputError
from .program import Answer, execute

PathLike = Union[str, "os.PathLike[str]"]
Document = Union[PathLike, Mapping[str, Any]]
"""A workload, a machine or a study: its file, its keys, or its lines of YAML."""

RANDOM_BYTES = 6  # In the name of a dictionary's file.


def plain(value: object) -> object:
    """What JSON writes for a value that it does not know."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):  # NumPy's and pandas's numbers and arrays.
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} has no form in YAML")


def yaml_text(value: object, name: str) -> str:
    """JSON is YAML. Text is not escaped, since the two differ on characters past U+FFFF."""
    try:
        return json.dumps(value, default=plain, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: {error}; use text, numbers, lists and dictionaries") from None


def path_text(path: PathLike, name: str) -> str:
    """A path that cannot be taken for an option."""
    if not isinstance(path, (str, os.PathLike)):
        raise InputError(f"{name}: a {type(path).__name__} is no path; give a str or a Path")
    text = os.fspath(path)
    if not text or "\0" in text:
        raise InputError(f"{name}: {text!r} is no path; name a file or a folder")
    return os.path.join(os.curdir, text) if text.startswith("-") else text


def read_text(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace", newline="") as file:
        return file.read()


def write_whole(path: str, text: str) -> None:
    """Writes the whole file, or none of it."""
    draft = os.path.join(os.path.dirname(path), f".tilesim-{os.getpid()}")
    with open(draft, "w", encoding="utf-8") as file:
        file.write(text)
    os.replace(draft, path)


class Command:
    """A command line, and the files that stand for its dictionaries until the `with` ends."""

    def __init__(self, name: str) -> None:
        self.words = [name]
        self.stand_ins: dict[str, str] = {}
        self.files = ExitStack()

    def __enter__(self) -> Command:
        return self

    def __exit__(self, *exception: object) -> None:
        self.files.close()

    def add(self, *words: str) -> None:
        self.words.extend(words)

    def add_option(self, option: str, value: object) -> None:
        """None leaves the option out."""
        if value is not None:
            self.add(option, str(value))

    def add_path(self, option: str, path: PathLike | None) -> None:
        if path is not None:
            self.add(option, path_text(path, option.lstrip("-")))

    def add_each(self, option: str, values: Sequence[PathLike] | PathLike) -> None:
        for value in [values] if isinstance(values, (str, os.PathLike)) else values:
            self.add_path(option, value)

    def add_settings(self, settings: Mapping[str, Any]) -> None:
        if not isinstance(settings, Mapping):
            raise InputError("set: this is no dictionary; write it as in {'machine.tiles': 64}")
        for key, value in settings.items():
            self.add("--set", f"{key}={yaml_text(value, key)}")

    def file_of(self, document: Document, name: str) -> str:
        """The document's own file, or one that is written for its keys or its lines."""
        if isinstance(document, Mapping):
            text = yaml_text(document, name)
        elif isinstance(document, str) and "\n" in document and not os.path.exists(document):
            text = document
        else:
            return path_text(document, name)
        try:
            # The program takes a file's relative paths from the folder that holds the file.
            path = os.path.basename(self.write(text, os.curdir, name))
        except OSError:
            path = self.write(text, self.mirror_of_current_folder(), name)
        self.stand_ins[path] = self.stand_ins[os.path.basename(path)] = f"<{name}>"
        return path

    def write(self, text: str, folder: str, name: str) -> str:
        path = os.path.join(folder, f".{name}-{os.urandom(RANDOM_BYTES).hex()}.yaml")
        with open(path, "x", encoding="utf-8") as file:
            self.files.callback(os.remove, os.path.abspath(path))
            file.write(text)
        return path

    def mirror_of_current_folder(self) -> str:
        """A folder of links, which stands in for a current folder that cannot be written."""
        import tempfile  # Seldom needed, and slow to import.
        mirror = self.files.enter_context(tempfile.TemporaryDirectory(prefix="tilesim-"))
        for entry in os.listdir():
            os.symlink(os.path.abspath(entry), os.path.join(mirror, entry))
        return mirror

    def without_stand_ins(self, text: str) -> str:
        """A dictionary has no file and no lines, so messages call it by what it is."""
        for path in sorted(self.stand_ins, key=len, reverse=True):
            name = self.stand_ins[path]
            text = text.replace(f"{path}:1:", f"{name}:").replace(path, name)
        return text

    def retitled(self, folder: PathLike, name: str) -> str:
        """Reads a file that the command wrote, after mending any name of a stand-in that it has."""
        path = os.path.join(folder, name)
        written = read_text(path)
        text = self.without_stand_ins(written)
        if text != written:
            write_whole(path, text)
        return text

    def execute(self) -> Answer:
        code, output, messages = execute(self.words)
        return Answer(code, self.without_stand_ins(output), self.without_stand_ins(messages))
