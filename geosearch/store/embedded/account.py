"""The user that PostgreSQL runs as: ourselves, or an unprivileged one when we are root, whom it refuses."""

import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from geosearch.errors import GeosearchError

if sys.platform != "win32":
    import pwd

UNPRIVILEGED_USERS = ("geosearch", "postgres", "nobody")


@dataclass(frozen=True)
class Account:
    uid: int
    gid: int

    @property
    def name(self) -> str:
        try:
            return pwd.getpwuid(self.uid).pw_name
        except KeyError:
            return str(self.uid)

    @property
    def is_current(self) -> bool:
        return self.uid == os.geteuid()

    @property
    def process_options(self) -> dict[str, Any]:
        """What `subprocess` needs to run a program as this user."""
        return {} if self.is_current else {"user": self.uid, "group": self.gid, "extra_groups": []}

    def take(self, path: Path) -> None:
        if not self.is_current:
            os.chown(path, self.uid, self.gid, follow_symlinks=False)

    def can_enter(self, folder: Path) -> bool:
        # Asking the system, rather than reading mode bits, takes access lists into account.
        return self.is_current or subprocess.run(["test", "-x", folder], **self.process_options).returncode == 0


def account_for(data: Path) -> Account:
    """A cluster stays with the user who owns its files."""
    if os.geteuid() != 0:
        return Account(os.geteuid(), os.getegid())
    if data.exists() and (owner := data.stat()).st_uid != 0:
        return Account(owner.st_uid, owner.st_gid)
    for name in UNPRIVILEGED_USERS:
        with suppress(KeyError):
            user = pwd.getpwnam(name)
            return Account(user.pw_uid, user.pw_gid)
    raise GeosearchError("PostgreSQL refuses to run as root: add a user for it with `useradd --system geosearch`.")
