"""Keeps what the compilers made of an input, from one run of the tests to the next."""

import hashlib
import json
import os
import tempfile
import zlib
from pathlib import Path

from support import CACHE


def cached(inputs, make):
    """What make(folder) gave for these texts, which must be all that it depends on."""
    entry = CACHE / "machine-code" / hashlib.sha256("\0".join(inputs).encode()).hexdigest()
    if not entry.exists():
        entry.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=entry.parent) as folder:
            path = Path(folder) / "entry"
            path.write_bytes(zlib.compress(json.dumps(make(Path(folder))).encode()))
            os.replace(path, entry)
    return json.loads(zlib.decompress(entry.read_bytes()))
