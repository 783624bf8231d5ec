import { archiveNames } from '../../../model/postgres/archive.ts';

export const ARCHIVIST = String.raw`"""Runs beside each member. On the primary it takes the base backups, and reports what can be restored."""
import json
import os
import signal
import sys
import threading
import time

from common import SCOPE, call, say
from repository import DATA, DROPPED, FAILURE, SEGMENT_BYTES, SETTINGS, WAL, Failure, Repository
from repository import is_standby, own_history, read_access, waiting_files
from seal import is_primary, seal
from window import described, ranges_of, read_histories

STATUS = f'configmaps/{SCOPE}${archiveNames('').status}'
MINUTE, DAY = 60, 86400
# Azure bills each page of a list, and the archive has up to a file a minute.
SURVEY_SECONDS = 15 * MINUTE


def attempt(work):
    """If this container ended, its member would not be Ready."""
    try:
        return work()
    except Exception as error:
        say(f'The archive could not be looked after: {error!r}')
        time.sleep(5)


def scripts():
    return [file.read_bytes() for file in sorted(SETTINGS.glob('*.py'))]


def due_backup(current, keep_seconds):
    """A whole copy each week, and what differs from it each day. A gap needs a new start."""
    fulls = [backup for backup in current['backups'] if backup['type'] == 'full'] if current else []
    if not fulls or time.time() - fulls[-1]['timestamp']['stop'] > max(DAY, min(7 * DAY, keep_seconds / 2)):
        return 'full'
    return 'diff' if time.time() - current['backups'][-1]['timestamp']['stop'] > DAY else None


class Archivist:
    def __init__(self):
        self.commits = {}
        # What it has found since it became the primary.
        self.found = None
        self.failure = None
        self.backup_fails = False
        self.access = None
        self.next_survey = self.next_probe = 0

    def survey(self, repository):
        histories = read_histories(repository, self.commits)
        ranges, own = ranges_of(histories), own_history()
        current = next((one for one in ranges if one['isLast'] and one['history'].name == own), None)
        self.found = {
            'ranges': [described(one, one is current) for one in ranges],
            'history': own,
            'lastBackup': current and current['backups'][-1]['timestamp']['stop'],
        }
        return histories, current

    def catch_up(self, repository):
        """A gap shows only once a later file is in the archive."""
        stanza = '--stanza=' + own_history()
        repository.run('stanza-create', stanza, '--io-timeout=5')
        for history in WAL.glob('*.history'):
            repository.run('archive-push', stanza, str(history))
        seal()
        DROPPED.unlink(missing_ok=True)

    def back_up(self, repository, kind):
        say(f'Taking a base backup ({kind}).')
        repository.run('backup', '--stanza=' + own_history(), '--type=' + kind, '--archive-timeout=600')
        # The archive knows a backup's end to the second, so the window opens with the next one.
        time.sleep(1)
        seal()
        say('The base backup is complete.')

    def survey_after_backup(self, repository):
        """A standby can send a file ahead of the primary, which looks like a gap until the primary has caught up."""
        for _ in range(30):
            histories, current = self.survey(repository)
            if current or DROPPED.exists():
                return histories, current
            time.sleep(2)
        raise Failure('some of the WAL since the new base backup is not in the archive')

    def expire_earlier(self, repository, histories):
        """pgBackRest expires only within a stanza, and always keeps its last backup."""
        for history in histories:
            if history.name != own_history() and time.time() - history.written > repository.access['keepSeconds']:
                repository.run('stop', '--stanza=' + history.name)
                repository.run('stanza-delete', '--stanza=' + history.name, '--force')
                self.survey(repository)

    def look_after(self):
        repository = Repository(read_access('own'))
        is_behind = self.found is None or self.failure or DROPPED.exists()
        if is_behind or time.time() >= self.next_survey or repository.access != self.access:
            if is_behind:
                self.catch_up(repository)
            histories, current = self.survey(repository)
            kind = due_backup(current, repository.access['keepSeconds'])
            if kind:
                if not self.backup_fails:
                    self.failure = None
                self.backup_fails = True
                self.back_up(repository, kind)
                histories, current = self.survey_after_backup(repository)
            self.failure, self.backup_fails = None, False
            if current:
                self.expire_earlier(repository, histories)
            self.next_survey, self.access = time.time() + SURVEY_SECONDS, repository.access
        else:
            # An idle database sends nothing, and would not notice an outage.
            repository.listed('/', '--io-timeout=5')

    def step(self):
        if is_standby() or not (DATA / 'postmaster.pid').exists():
            self.found = self.failure = None
            self.next_probe = 0
            return
        is_urgent = not self.failure and (DROPPED.exists() or FAILURE.exists())
        if not (is_urgent or time.time() >= self.next_probe) or not is_primary():
            return
        started = time.time()
        try:
            if FAILURE.exists() and self.found and not self.failure:
                raise Failure(FAILURE.read_text())
            self.look_after()
            self.next_probe = time.time() + MINUTE
        except Failure as failure:
            say(f'Archiving fails: {failure}')
            self.failure = {'since': self.failure['since'] if self.failure else started, 'message': str(failure)}
            # The pause grows, as a try may end a WAL file, and a backup reads the whole database.
            longest = 30 * MINUTE if self.backup_fails else MINUTE
            self.next_probe = time.time() + max(5, min((time.time() - self.failure['since']) / 4, longest))

    def forever(self):
        loaded = scripts()
        while attempt(scripts) in (loaded, None):
            attempt(self.step)
            time.sleep(1)
        os.execv(sys.executable, [sys.executable, *sys.argv])


class Reporter:
    """It has a thread of its own, so that the report stays fresh during a long backup."""

    def __init__(self, archivist):
        self.archivist = archivist
        self.reported, self.reported_at = None, 0

    def step(self):
        found, failure = self.archivist.found, self.archivist.failure
        if not found and not failure:
            self.reported = None
            return
        access = read_access('own') or {}
        status = {
            **(found or {}),
            'failure': failure,
            'dropped': DROPPED.exists(),
            'signedFor': access.get('purpose'),
            'signedUntil': access.get('expires'),
        }
        if status == self.reported and time.time() - self.reported_at < (MINUTE / 6 if failure else 10 * MINUTE):
            return
        self.reported, live = None, call(STATUS)
        # A new primary that cannot read the archive keeps what the one before it found.
        earlier = {} if found else json.loads(live.get('data', {}).get('status', '{}'))
        now = {'checkedAt': time.time(), 'waitingBytes': len(waiting_files()) * SEGMENT_BYTES}
        # A write that timed out can still arrive, and must not replace a newer report.
        version = {'resourceVersion': live['metadata']['resourceVersion']}
        call(STATUS, {'metadata': version, 'data': {'status': json.dumps({**earlier, **status, **now})}})
        self.reported, self.reported_at = status, time.time()

    def forever(self):
        while True:
            attempt(self.step)
            time.sleep(1)


if __name__ == '__main__':
    # The first process of a container ignores a signal that it has no handler for.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    archivist = Archivist()
    threading.Thread(target=Reporter(archivist).forever, daemon=True).start()
    archivist.forever()
`;
