"""Writing a file so that no reader ever sees half of it."""

import errno
import os
import shutil
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a failed write leaves the old one as it was."""
    if path.exists() and not path.is_file():
        # A pipe or a device is written to, never replaced.
        path.write_bytes(content)
        return
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".fourfold-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
