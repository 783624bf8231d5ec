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
# Outside the data folder, from which pg_rewind removes what the primary lacks. It is locked while a rewind runs.
MARK = DATA.with_name('rewinding')
# With --progress, pg_rewind prints this before its first write.
BEFORE_WRITING = b'need to copy'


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


def give_up_unfinished():
    if MARK.exists():
        say('A rewind was cut short, so this member copies the primary anew.')
        disable_data()
        unmark()


def was_cut_short():
    try:
        with open(MARK) as mark:
            fcntl.flock(mark, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return MARK.exists()
    except (FileNotFoundError, BlockingIOError):
        return False


def restart_if_cut_short():
    """Only the start of the container clears the folder."""
    if was_cut_short():
        os.kill(os.getppid(), signal.SIGTERM)


def rewind(arguments):
    if MARK.exists():
        sys.exit('An earlier rewind was cut short.')
    draft = MARK.with_suffix('.new')
    with open(draft, 'w') as mark:
        fcntl.flock(mark, fcntl.LOCK_EX)
        draft.rename(MARK)
        sync(MARK.parent)
        done = subprocess.run(['pg_rewind', '--progress', *arguments], stderr=subprocess.PIPE)
        if done.returncode < 0 or (done.returncode > 0 and BEFORE_WRITING in done.stderr):
            disable_data()
        else:
            unmark()
    sys.stderr.buffer.write(done.stderr)
    return done.returncode


if __name__ == '__main__':
    sys.exit(rewind(sys.argv[1:]))
`;
