"""Creating, starting and stopping the PostgreSQL server of one cluster. The caller keeps other callers out."""

import logging
import os
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from psycopg import pq

from geosearch.errors import GeosearchError
from geosearch.store.embedded import folders, locks, sockets, tuning
from geosearch.store.embedded.account import Account
from geosearch.store.embedded.programs import Programs
from geosearch.store.embedded.supply import obtain_programs

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 120
POLL_SECONDS = 0.02
CHARACTER_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"


class Server:
    def __init__(self, folder: Path, account: Account) -> None:
        self._account = account
        self._folder = folder
        self._data = folder / "data"
        self._log = folder / "server.log"
        self._pid_file = self._data / "postmaster.pid"
        # Every process of the server inherits this lock. Unlike a process id, it is never reused nor kept by a zombie.
        self._life_lock = folder / "server.lock"
        self._sockets = sockets.choose_folder(folder, account)
        self.url = f"postgresql://postgres@/postgres?host={self._sockets}&port={sockets.PORT}"

    def ensure_running(self) -> None:
        sockets.prepare_folder(self._sockets, self._account)
        if self._await_answer():
            return
        self._start()
        if not self._await_answer():
            reason = _complaint(self._log.read_text(errors="replace"))
            raise GeosearchError(f"The embedded database did not start ({reason}): see {self._log}.")

    def stop(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._is_alive():
            # More than once, since a server that has only just started has not yet told us its process id.
            self._interrupt()
            self._pause(deadline, "has not stopped")
        with suppress(OSError):
            self._sockets.rmdir()

    def _await_answer(self) -> bool:
        """Wait until the server accepts connections (True) or nothing is left of it (False)."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (answer := self._ping()) != pq.Ping.OK:
            if not self._is_alive():
                return False
            if self._is_past_answering():
                self._interrupt()
            elif answer == pq.Ping.REJECT:
                # Crash recovery takes as long as it takes.
                deadline = time.monotonic() + PATIENCE_SECONDS
            self._pause(deadline, "does not answer")
        return True

    def _start(self) -> None:
        programs = obtain_programs(self._major())
        if not self._data.exists():
            self._create(programs)
        settings = self._folder / "tuning.conf"
        settings.write_text(tuning.configuration(tuning.machine_memory_mb()))
        settings.chmod(0o644)
        # After a crash these name a process id, and PostgreSQL won't start if something else has that id by now.
        self._pid_file.unlink(missing_ok=True)
        (self._sockets / f"{sockets.SOCKET_NAME}.lock").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            self._log.replace(self._folder / "previous.log")
        self._log.touch(mode=0o600)
        with locks.exclusive(self._life_lock) as life, self._log.open("ab") as output:
            process = subprocess.Popen(
                [programs.bin / "postgres", "-D", self._data, "-h", "", "-k", self._sockets, f"--port={sockets.PORT}"],
                cwd="/",
                env=programs.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[life.fileno()],
                start_new_session=True,  # Out of reach of the terminal's Ctrl-C.
                **self._account.process_options,
            )
        threading.Thread(target=process.wait, name="postgres-reaper", daemon=True).start()

    def _create(self, programs: Programs) -> None:
        log.info("Creating the database in %s", self._folder)
        with folders.scratch(self._folder) as scratch:
            draft = scratch / "data"
            draft.mkdir(mode=0o700)
            self._account.take(draft)
            # Sorting by code point, unlike a language's order, survives an upgrade of the system.
            options = ["--encoding=UTF8", "--locale=C", f"--lc-ctype={CHARACTER_LOCALE}"]
            result = subprocess.run(
                [programs.bin / "initdb", "--username=postgres", "--auth-local=trust", "--auth-host=reject", *options],
                cwd="/",
                env={**programs.environment, "PGDATA": str(draft)},
                capture_output=True,
                text=True,
                errors="replace",
                **self._account.process_options,
            )
            if result.returncode != 0:
                raise GeosearchError(
                    f"Can't create the database in {self._folder} ({_complaint(result.stderr)}): "
                    "mend that, or set GEOSEARCH_DATABASE_URL to a PostGIS server."
                )
            with (draft / "postgresql.conf").open("a") as configuration:
                configuration.write("include_if_exists '../tuning.conf'\n")
            draft.rename(self._data)

    def _major(self) -> int | None:
        return int((self._data / "PG_VERSION").read_text()) if self._data.exists() else None

    def _ping(self) -> int:
        return pq.PGconn.ping(f"{self.url}&connect_timeout=5".encode())

    def _is_alive(self) -> bool:
        # A server that was restarted by hand answers, but holds no lock.
        return locks.is_held(self._life_lock) or self._ping() in (pq.Ping.OK, pq.Ping.REJECT)

    def _is_past_answering(self) -> bool:
        """It is waiting for its clients to leave so that it can stop, or its socket has been removed."""
        status = self._pid_file_line(7)
        return status == "stopping" or (status == "ready" and not (self._sockets / sockets.SOCKET_NAME).exists())

    def _interrupt(self) -> None:
        """Ask for a fast shutdown, which disconnects the clients and leaves nothing to recover."""
        if (pid := self._pid_file_line(0)).isdecimal():
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGINT)

    def _pid_file_line(self, index: int) -> str:
        try:
            return self._pid_file.read_text(errors="replace").splitlines()[index].strip()
        except (FileNotFoundError, IndexError):
            return ""

    def _pause(self, deadline: float, trouble: str) -> None:
        if time.monotonic() > deadline:
            raise GeosearchError(
                f"The embedded database {trouble} after {PATIENCE_SECONDS} s: "
                f"see {self._log}, and end its postgres processes if they are stuck."
            )
        time.sleep(POLL_SECONDS)


def _complaint(output: str) -> str:
    """The line of PostgreSQL's output that says why it gave up."""
    errors: list[str] = re.findall(r"(?:FATAL|PANIC|error):\s+(?!the database system is)(\S.*)", output)
    return (errors or output.strip().splitlines() or ["it gave no reason"])[0]
