export const REWIND = String.raw`"""Stands between Patroni and pg_rewind, so that a member never starts from a rewind that was cut short.

pg_rewind empties files before it fills them again. What it leaves half done may start and lack rows, or never start.
"""
import fcntl
import os
import signal
import subprocess
import sys

from common import DATA, RUN, SETTINGS, replace_file, say

PROGRAM = RUN / 'pg_rewind'
# What pg_rewind has printed, until it succeeds. It is locked while that runs, and lies outside the folder that it changes.
MARK = DATA.with_name('rewinding')
# With --progress, pg_rewind prints this before its first write.
BEFORE_WRITING = b'need to copy'
# Reserved in advance, so that a full disk cannot swallow that line.
MARK_BYTES = 1 << 20


def install():
    script = f'[ "$1" != --help ] || exec pg_rewind --help\nexec python3 {SETTINGS}/rewind.py "$@"\n'
    replace_file(PROGRAM, '#!/bin/sh\n' + script)
    PROGRAM.chmod(0o700)


def sync(folder):
    descriptor = os.open(folder, os.O_RDONLY)
    os.fsync(descriptor)
    os.close(descriptor)


def unmark():
    MARK.unlink()
    sync(MARK.parent)


def disable_data():
    """Without its control file Postgres cannot start, and the folder counts as a copy that was cut short."""
    control = DATA / 'global/pg_control'
    if control.exists():
        control.rename(control.with_suffix('.unfinished'))
        sync(control.parent)


def has_written():
    return MARK.exists() and BEFORE_WRITING in MARK.read_bytes()


def give_up_unfinished():
    """A rewind that had only read leaves a whole database, which may be the only one within reach."""
    if has_written():
        say('A rewind was cut short, so this member copies the primary anew.')
        disable_data()
    if MARK.exists():
        unmark()


def was_cut_short():
    try:
        with open(MARK) as mark:
            fcntl.flock(mark, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return os.fstat(mark.fileno()).st_nlink > 0 and has_written()
    except (FileNotFoundError, BlockingIOError):
        return False


def restart_if_cut_short():
    """Only the start of the container clears the folder."""
    if was_cut_short():
        os.kill(os.getppid(), signal.SIGTERM)


def rewind(arguments):
    if has_written():
        sys.exit('An earlier rewind was cut short.')
    draft = MARK.with_suffix('.new')
    # Each line is on the disk before pg_rewind goes on.
    mark = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_SYNC, 0o600)
    fcntl.flock(mark, fcntl.LOCK_EX)
    os.posix_fallocate(mark, 0, MARK_BYTES)
    draft.rename(MARK)
    sync(MARK.parent)
    child = subprocess.Popen(['pg_rewind', '--progress', *arguments], stdout=mark, stderr=mark)
    # Patroni cancels a rewind by a signal to this process alone.
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    status = child.wait()
    printed = MARK.read_bytes().rstrip(b'\0')
    if status != 0 and has_written():
        disable_data()
    else:
        unmark()
    sys.stderr.buffer.write(printed)
    return status


if __name__ == '__main__':
    sys.exit(rewind(sys.argv[1:]))
`;
