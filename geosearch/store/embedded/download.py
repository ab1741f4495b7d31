"""PostgreSQL and PostGIS from the packages of Debian or Ubuntu, unpacked into a cache folder."""

import logging
import os
import platform
import re
from pathlib import Path

import platformdirs

from geosearch.store.embedded import folders, locks
from geosearch.store.embedded.apt import AptError, PrivateApt
from geosearch.store.embedded.programs import OLDEST_MAJOR, Programs, newest

log = logging.getLogger(__name__)

# These serve only JIT compilation, rasters and 3D solids, and would make the download several times as large.
UNUSED_LIBRARIES = ("libllvm", "libgdal", "libsfcgal")
# These must match the system's own loader.
SYSTEM_LIBRARIES = ("libc6", "libc-bin")


def cache_folder() -> Path:
    """A folder for each release and processor, since the programs rely on the system's libraries."""
    # Root's own cache folder is closed to the user that PostgreSQL runs as.
    cache = Path("/var/cache/geosearch") if os.geteuid() == 0 else platformdirs.user_cache_path("geosearch")
    system = platform.freedesktop_os_release()
    return cache / f"{system['ID']}-{system.get('VERSION_ID', 'rolling')}-{platform.machine()}"


def downloaded_programs(cache: Path, major: int | None) -> Programs:
    """That major version, or any if it is None, fetched unless the cache has it."""
    if programs := _cached(cache, major):
        return programs
    log.info("Fetching PostGIS, about 45 MB, once, into %s", cache)
    folders.make_passable(cache)
    with locks.exclusive(cache / "fetch.lock"):
        return _cached(cache, major) or _fetch(cache, major)


def _cached(cache: Path, major: int | None) -> Programs | None:
    return newest(map(_programs, cache.glob("postgresql-*")), major)


def _programs(root: Path) -> Programs:
    major = int(root.name.removeprefix("postgresql-"))
    libraries = [*root.glob("usr/lib/*-linux-*"), *root.glob("lib/*-linux-*"), root / "usr/lib"]
    variables = {"LD_LIBRARY_PATH": os.pathsep.join(map(str, libraries))}
    if (proj_data := root / "usr/share/proj").exists():
        # PROJ_LIB is its name before PROJ 9.1.
        variables |= {"PROJ_DATA": str(proj_data), "PROJ_LIB": str(proj_data)}
    return Programs(major, root / f"usr/lib/postgresql/{major}/bin", variables)


def _fetch(cache: Path, major: int | None) -> Programs:
    with folders.scratch(cache) as scratch:
        apt = PrivateApt(scratch / "apt")
        apt.update()
        major = _choose_major(apt, major)
        unpacked = scratch / "unpacked"
        apt.unpack(_packages(apt, major), unpacked)
        # Installing the package would make this link.
        control = unpacked / f"usr/share/postgresql/{major}/extension/postgis.control"
        if not control.exists():
            control.symlink_to("postgis-3.control")
        return _programs(unpacked.rename(cache / f"postgresql-{major}"))


def _choose_major(apt: PrivateApt, wanted: int | None) -> int:
    matches = (re.fullmatch(r"postgresql-(\d+)-postgis-3", name) for name in apt.names("postgresql-"))
    offered = [int(match[1]) for match in matches if match]
    suitable = [major for major in offered if major >= OLDEST_MAJOR and wanted in (None, major)]
    if not suitable:
        raise AptError(f"apt offers no PostGIS for PostgreSQL {wanted or f'{OLDEST_MAJOR} or later'}")
    return max(suitable)


def _packages(apt: PrivateApt, major: int) -> list[str]:
    # PostgreSQL looks for extensions only in its own tree, so we need a copy even if the system has it.
    programs = [f"postgresql-{major}", f"postgresql-{major}-postgis-3", f"postgresql-{major}-postgis-3-scripts"]
    libraries = [
        requirement
        for requirement in apt.requirements(programs)
        if requirement.startswith(("lib", "zlib")) and not requirement.startswith(UNUSED_LIBRARIES)
    ]
    return programs + [package for package in apt.missing(libraries) if package not in SYSTEM_LIBRARIES]
