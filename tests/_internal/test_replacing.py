import errno
import os
from pathlib import Path

import pytest

from conftest import write
from selfverify._internal.replacing import replacing


def fail_half_way(path):
    with pytest.raises(OSError) as caught, replacing(path) as staged:
        staged.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert caught.value.filename == str(path)


def test_a_failed_write_leaves_the_old_file_alone():
    fail_half_way(write("page.html", "old"))
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"page.html": "old"}


def test_a_failed_write_leaves_no_new_folder():
    fail_half_way(Path("new/deeper/page.html"))
    assert not list(Path().iterdir())


def test_a_link_and_the_permissions_are_kept():
    write("real.csv", "old").chmod(0o600)
    Path("link.csv").symlink_to("real.csv")
    with replacing(Path("link.csv")) as staged:
        staged.write_text("new")
    assert Path("link.csv").is_symlink() and Path("real.csv").read_text() == "new"
    assert Path("real.csv").stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_in_place():
    os.mkfifo("pipe")
    with replacing(Path("pipe")) as staged:
        assert staged == Path("pipe")
