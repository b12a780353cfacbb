"""Fetch files from a package on npm, by its pinned hash. It needs no Node."""

import base64
import hashlib
import io
import os
import shutil
import ssl
import tarfile
import urllib.request
from fnmatch import fnmatchcase
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple

import certifi

REGISTRY = "https://registry.npmjs.org"
STAMP = "SOURCE.txt"


class Package(NamedTuple):
    name: str
    version: str
    sha512: str
    folder: str
    files: tuple[str, ...]  # patterns of the files to keep

    @property
    def stamp(self) -> str:
        """Says where the files came from. While it is unchanged, they are not fetched again."""
        lines = [f"From npm: {self.name}@{self.version}", f"sha512-{self.sha512}", *self.files]
        return "\n".join(lines) + "\n"


def fetch(package: Package, root: Path, timeout: float = 60) -> None:
    folder = root / package.folder
    stamp = folder / STAMP
    if stamp.is_file() and stamp.read_text(encoding="utf-8") == package.stamp:
        return
    tarball = _download(package, timeout)
    shutil.rmtree(folder, ignore_errors=True)
    with tarfile.open(fileobj=io.BytesIO(tarball)) as archive:
        for member in archive:
            name = member.name.removeprefix("package/")
            wanted = any(fnmatchcase(name, pattern) for pattern in package.files)
            if wanted and (content := archive.extractfile(member)):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content.read())
    if missing := [pattern for pattern in package.files if not any(folder.glob(pattern))]:
        raise ValueError(f"{package.name} {package.version} has no {missing[0]}")
    stamp.write_text(package.stamp, encoding="utf-8")


def _download(package: Package, timeout: float) -> bytes:
    mirror = os.environ.get("NPM_CONFIG_REGISTRY") or os.environ.get("npm_config_registry")  # noqa: SIM112
    file = f"{package.name.split('/')[-1]}-{package.version}.tgz"
    url = f"{(mirror or REGISTRY).rstrip('/')}/{package.name}/-/{file}"
    try:
        with urllib.request.urlopen(url, timeout=timeout, context=_certificates()) as response:
            tarball: bytes = response.read()
    except (OSError, HTTPException) as error:
        raise OSError(
            f"could not fetch {url} ({error}). A mirror of npm can be named in NPM_CONFIG_REGISTRY"
        ) from None
    if base64.b64encode(hashlib.sha512(tarball).digest()).decode() != package.sha512:
        raise ValueError(f"{url} does not have the pinned hash, so it was not used")
    return tarball


def _certificates() -> ssl.SSLContext:
    """The system's, the user's, and certifi's, since Python on a Mac may have none."""
    context = ssl.create_default_context()
    named = map(os.environ.get, ("PIP_CERT", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"))
    for bundle in (certifi.where(), *named):
        if bundle and Path(bundle).is_file():
            context.load_verify_locations(bundle)
    return context
