"""The only files that the workbench reads: FILE and the uploads. Uploads are held in memory alone."""

from secrets import token_hex

from fourfold.errors import InputError
from fourfold.evaluation.wording import printable
from fourfold.inputs.files import Source, load

UPLOAD_LIMIT = 1_000_000_000
UPLOAD_LIMIT_IN_WORDS = f"{UPLOAD_LIMIT / 1e9:g} GB"
GIVEN = "given"
_MOST_UPLOADS = 8


class Files:
    """The page knows a file by a key. A file's name is only ever shown."""

    def __init__(self, file: str | None) -> None:
        self._given = {} if file is None else {GIVEN: load(file)}
        self._uploads: dict[str, tuple[Source, int]] = {}

    @property
    def has_given(self) -> bool:
        return bool(self._given)

    def add(self, name: str, content: bytes) -> str:
        """Old uploads make way, so that together they stay within twice the limit."""
        name = printable(name.replace("\\", "/").rpartition("/")[2])[-200:] or "upload"
        key = token_hex(8)
        self._uploads[key] = load(content, name), len(content)
        while (
            len(self._uploads) > _MOST_UPLOADS
            or sum(size for _, size in self._uploads.values()) > 2 * UPLOAD_LIMIT
        ):
            del self._uploads[next(iter(self._uploads))]
        return key

    def __getitem__(self, key: str) -> Source:
        if key in self._uploads:
            return self._uploads[key][0]
        if key in self._given:
            return self._given[key]
        raise InputError("The workbench no longer holds that file. Choose it again.")
