"""Files are written whole or not at all."""

import errno
import os
from pathlib import Path

import pytest

from liveclf import LiveclfError
from liveclf.storage.whole import create_file, replace_file


def refuse(error):
    def refusing(*_):
        raise error

    return refusing


def test_a_new_file_never_takes_the_place_of_another():
    create_file(Path("a"), b"first")
    with pytest.raises(FileExistsError):
        create_file(Path("a"), b"second")
    assert (os.listdir(), Path("a").read_bytes()) == (["a"], b"first")


def test_a_write_that_fails_leaves_nothing_new(monkeypatch):
    Path("old").write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", refuse(OSError(errno.ENOSPC, "No space left")))
    for write, name in ((create_file, "new"), (replace_file, "old")):
        with pytest.raises(OSError, match=f"No space left: '{name}'"):
            write(Path(name), b"content")
    assert (os.listdir(), Path("old").read_bytes()) == (["old"], b"old")


def test_a_file_that_is_held_open_is_in_the_way_only_if_it_must_change(monkeypatch):
    Path("a.tsv").write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", refuse(PermissionError(errno.EACCES, "Access is denied")))
    replace_file(Path("a.tsv"), b"old")
    with pytest.raises(LiveclfError, match=r"a\.tsv is open in another program"):
        replace_file(Path("a.tsv"), b"new")
