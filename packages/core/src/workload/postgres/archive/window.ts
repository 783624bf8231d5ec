export const WINDOW = String.raw`"""The moments that a restore can reach. It goes by the files that the archive really has."""
import gzip
import json
import os
import re
import subprocess
import tempfile
from datetime import datetime
from pathlib import Path

from repository import SEGMENT_BYTES, Failure

SEGMENTS_PER_LOG = (1 << 32) // SEGMENT_BYTES


def position_of(lsn):
    high, low = lsn.split('/')
    return int(high, 16) << 32 | int(low, 16)


def number_of(name):
    return int(name[8:16], 16) * SEGMENTS_PER_LOG + int(name[16:24], 16)


class History:
    """One stanza, along its newest timeline."""

    def __init__(self, repository, info, commits):
        self.repository, self.name, self.commits = repository, info['name'], commits
        root = 'archive/' + self.name
        files = {path: entry for path, entry in repository.listed(root, '--recurse').items() if entry['type'] == 'file'}
        self.written = max((entry['time'] for entry in files.values()), default=0)
        self.segments = {found[1]: f'{root}/{path}' for path in files if (found := re.search(r'/([0-9A-F]{24})-', path))}
        self.timeline, self.forks = 1, []
        newest = max((path for path in files if path.endswith('.history')), default=None)
        if newest:
            self.timeline = int(newest[-16:-8], 16)
            lines = re.findall(r'^(\d+)\t(\S+)', repository.run('repo-get', f'{root}/{newest}').decode(), re.M)
            self.forks = [(int(timeline), position_of(end)) for timeline, end in lines]
        self.backups = [backup for backup in info['backup'] if self.is_ancestor(backup)]

    def timeline_at(self, position):
        """Newest first, as Postgres does. After a restore to before a failover, an older line ends later than a newer."""
        timeline = self.timeline
        for parent, end in reversed(self.forks):
            if position >= end:
                break
            timeline = parent
        return timeline

    def is_ancestor(self, backup):
        return self.timeline_at(position_of(backup['lsn']['stop']) - 1) == int(backup['archive']['stop'][:8], 16)

    def segment(self, number):
        timeline = self.timeline_at((number + 1) * SEGMENT_BYTES - 1)
        return f'{timeline:08X}{number // SEGMENTS_PER_LOG:08X}{number % SEGMENTS_PER_LOG:08X}'

    def last_commit_in(self, segment):
        if (self.name, segment) not in self.commits:
            with tempfile.TemporaryDirectory(dir='/tmp') as folder:
                # archive-get would need a data folder of that very database.
                file = Path(folder, segment)
                file.write_bytes(gzip.decompress(self.repository.run('repo-get', self.segments[segment])))
                command = ['pg_waldump', '--rmgr=Transaction', file]
                records = subprocess.run(command, capture_output=True, text=True, env={**os.environ, 'TZ': 'UTC'}).stdout
            latest = max(re.findall(r'desc: (?:COMMIT|ABORT) (\S+ \S+) UTC', records), default=None)
            self.commits[self.name, segment] = latest and datetime.fromisoformat(latest + '+00:00').timestamp()
        return self.commits[self.name, segment]

    def ranges(self):
        """Each goes from the end of a base backup to the last commit before a file is missing.

        Recovery knows that it has reached a moment only when it meets a later commit, so that last one is left out.
        """
        runs, last = {}, -1
        for backup in self.backups:
            last = max(last, number_of(backup['archive']['start']) - 1)
            while self.segment(last + 1) in self.segments:
                last += 1
            if last >= number_of(backup['archive']['stop']):
                runs.setdefault(last, []).append(backup)
        newest = max(map(number_of, self.segments), default=0)
        for last, backups in runs.items():
            start = backups[0]['timestamp']['stop'] + 1
            numbers = range(last, number_of(backups[0]['archive']['stop']) - 1, -1)
            end = next(filter(None, (self.last_commit_in(self.segment(number)) for number in numbers)), start)
            yield {'history': self, 'from': start, 'to': max(start, end), 'backups': backups, 'isLast': last >= newest}


def read_histories(repository, commits):
    # It reports a store that is down as an archive with a fault, and still exits with 0.
    repository.listed('/', '--io-timeout=5')
    stanzas = json.loads(repository.run('info', '--output=json'))
    for stanza in stanzas:
        if stanza['status']['code'] == 99:
            raise Failure(' '.join(stanza['repo'][0]['status']['message'].split('***')[0].split())[:300])
    return [History(repository, stanza, commits) for stanza in stanzas]


def ranges_of(histories):
    return sorted((one for history in histories for one in history.ranges()), key=lambda one: one['from'])


def range_at(ranges, moment):
    """With no moment, the latest."""
    return next((one for one in reversed(ranges) if moment is None or one['from'] <= moment < one['to']), None)


def described(one, is_open=False):
    return {'history': one['history'].name, 'from': one['from'], 'to': one['to'], 'open': is_open}
`;
