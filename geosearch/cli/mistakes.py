"""Turns whatever a user can mend into one line that names the cause and the cure."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click
from click.exceptions import NoArgsIsHelpError

from geosearch.errors import GeosearchError

INTERRUPTED = 130

_CURES = {
    errno.ENOENT: "check the name and the folder",
    errno.ENOTDIR: "check the name and the folder",
    errno.EISDIR: "name a file in it",
    errno.EEXIST: "a file is in the way of this folder, so move it or choose another place",
    errno.EACCES: "change its permissions, or choose another place",
    errno.EROFS: "choose a place that can be written to",
    errno.ENOSPC: "free some space, or write to another disk",
    errno.EDQUOT: "free some space, or write to another disk",
    errno.EMFILE: "raise `ulimit -n`, or lower GEOSEARCH_CONCURRENCY",
}


def explained(error: Exception) -> str:
    if not isinstance(error, OSError) or not error.errno:
        return str(error)
    return "; ".join(filter(None, (error.strerror, _CURES.get(error.errno))))


@contextmanager
def in_one_line() -> Iterator[None]:
    try:
        yield
    except (NoArgsIsHelpError, BrokenPipeError):
        raise  # click prints the help for one, and ends quietly for the other
    except click.UsageError as error:
        message = " ".join(error.format_message().split())
        if error.ctx:
            message += f"{'' if message.endswith(('.', '?', '?)')) else '.'} See `{error.ctx.command_path} --help`."
        # With no context, it prints no usage above the message.
        raise click.UsageError(message) from None
    except GeosearchError as error:
        raise click.ClickException(str(error)) from None
    except OSError as error:
        _drop_unwritable_output()
        raise click.ClickException(f"{error.filename or 'input or output'}: {explained(error)}") from None
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
        raise SystemExit(INTERRUPTED) from None


def _drop_unwritable_output() -> None:
    """Python would try to write it again at exit, and complain at length."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
