"""Write a file so that a failure leaves its old content or the new, and nothing else."""

import contextlib
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write to, which takes the place of `path` if the block ends without an error.

    A link is followed, and an existing file keeps its permissions. An OSError names `path`, not the staged file.
    """
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        yield path
        return
    target = path.resolve()
    staged = target.with_name(f"{uuid.uuid4().hex[:12]}.partial{target.suffix}")
    new_folders = [folder for folder in target.parents if not folder.exists()]
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        staged.touch()
        if target.exists():
            shutil.copymode(target, staged)
        yield staged
        staged.replace(target)
    except BaseException as error:
        with contextlib.suppress(OSError):
            staged.unlink(missing_ok=True)
            for folder in new_folders:
                folder.rmdir()
        if isinstance(error, OSError) and error.errno and error.filename in (None, str(staged)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
