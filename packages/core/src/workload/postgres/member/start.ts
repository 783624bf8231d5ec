import { ROLE_LABEL, START_ANNOTATION } from '../../../model/postgres/names.ts';

export const START = String.raw`"""A member's entry point. It starts Patroni once that can neither lose commits nor pass an empty disk off as the database."""
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import follow
import restore
import rewind
from common import AGREED, DATA, ENDPOINTS, MEMBERS_RECORD, NAME, NAMESPACE, PATRONI_FILE, SCOPE
from common import annotate, call, ensure_endpoints, listed, owner_of, say, setting
from election import elect, stopped, waiting
from repository import RESTORED
from window import number_of, position_of

REPORT = '${START_ANNOTATION}'
LEADER, CONFIG, SYNC, FAILOVER = ENDPOINTS


def output(*command):
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, 'LC_ALL': 'C'})
    return done.stdout + done.stderr


def control_file():
    lines = output('pg_controldata', str(DATA)).splitlines()
    return {key: value.strip() for key, _, value in (line.partition(':') for line in lines)}


def end_of_wal(control):
    """The control file has only the last checkpoint, and a crash leaves commits after that."""
    wal = DATA / 'pg_wal'
    segments = [int(file.name[:8], 16) for file in wal.iterdir() if re.fullmatch('[0-9A-F]{24}', file.name)]
    checkpointed = int(control["Latest checkpoint's TimeLineID"])
    timeline = max([checkpointed, *segments])
    start = control["Latest checkpoint's REDO location"]
    history = wal / f'{timeline:08X}.history'
    if timeline > checkpointed and history.exists():
        start = re.findall(r'^\d+\t(\S+)', history.read_text(), re.M)[-1]
    # It ends with an error at the first record that was never written.
    summary = output('pg_waldump', '--stats', f'--path={wal}', f'--timeline={timeline}', f'--start={start}')
    end = re.search(r'between \S+ and ([0-9A-F]+/[0-9A-F]+)', summary)
    # Where the WAL fills its last file, as after a switch, it gives no summary and only names the next one.
    missing = re.search(r'could not find file "([0-9A-F]{24})"', summary)
    if missing and not end:
        return timeline, number_of(missing[1]) * int(control['Bytes per WAL segment'])
    return timeline, position_of(end[1] if end else start)


def has_data():
    """A copy writes the control file last, and initdb the database postgres, which has the id 5."""
    return (DATA / 'global/pg_control').exists() and (MEMBERS_RECORD.exists() or (DATA / 'base/5').exists())


def clear_unfinished(has_primary):
    """Patroni neither uses nor replaces what a copy or an initdb has left that was cut short."""
    if has_data() or not DATA.exists():
        return
    if has_primary:
        shutil.rmtree(DATA)
    else:
        DATA.rename(f'{DATA}.unfinished-{time.time():.0f}')


def read_disk():
    if not has_data():
        return None
    control = control_file()
    timeline, position = end_of_wal(control)
    members = int(MEMBERS_RECORD.read_text()) if MEMBERS_RECORD.exists() else 1
    return {
        'system': control['Database system identifier'],
        'restored': (DATA / RESTORED).read_text() if (DATA / RESTORED).exists() else '',
        'timeline': timeline,
        'position': position,
        'members': members,
    }


def check_versions():
    installed = re.search(r'\d+', output('postgres', '--version'))[0]
    file = DATA / 'PG_VERSION'
    needed = file.read_text().strip() if file.exists() else setting('version')
    if installed == needed:
        return None
    whose = 'the data on its disk is from' if file.exists() else 'its spec asks for'
    return stopped(f'its image has Postgres {installed}, and {whose} {needed}', f'Give it an image of Postgres {needed}.')


def take_the_lead(endpoints):
    """Clears what earlier members left, and names this one as the only one that may be promoted."""
    forgotten = {name: dict.fromkeys(endpoints[name]) for name in ENDPOINTS}
    for name in (LEADER, FAILOVER):
        annotate(f'endpoints/{name}', forgotten[name])
    annotate(f'endpoints/{CONFIG}', {'initialize': None, 'history': None})
    annotate(f'endpoints/{SYNC}', {**forgotten[SYNC], 'leader': NAME if has_data() else None})


class Gate:
    def __init__(self):
        self.report = {}
        self.reported = None
        self.next_restore = 0

    def obstacle(self):
        """Why Patroni may not start yet."""
        endpoints, pods = ensure_endpoints(), listed('pods')
        others = {name: pod for name, pod in pods.items() if name != NAME}
        is_chosen = lambda pod: pod['annotations'].get('berth/lead') == 'true'
        has_primary = any(pod['labels'].get('${ROLE_LABEL}') == 'primary' for pod in others.values())
        has_agreed = endpoints[CONFIG].get(AGREED, '') == owner_of(pods[NAME])
        if has_agreed and (has_primary or has_data()):
            clear_unfinished(has_primary)
            return None

        if 'disk' not in self.report:
            self.report = {'disk': read_disk(), 'used': MEMBERS_RECORD.exists()}
        if has_primary:
            return waiting('it waits for the primary to finish starting', 'Give it time.')
        reports = {name: json.loads(pod['annotations'].get(REPORT, '{}')) for name, pod in others.items()}
        reports[NAME] = self.report
        disks = {name: report['disk'] for name, report in reports.items() if 'disk' in report}
        if has_agreed and len(disks) < len(pods):
            return waiting('its disk is empty, and there is no primary to copy', 'Get the other members to run.')
        members = sorted({*pods, *(f'{SCOPE}-{n}' for n in range(int(setting('members'))))})
        chosen = [name for name, pod in pods.items() if is_chosen(pod)]
        had_data = bool(endpoints[CONFIG].get('initialize')) or any(report.get('used') for report in reports.values())
        leader = elect(SCOPE, NAMESPACE, members, disks, chosen, had_data)
        if leader == NAME and not self.report['disk'] and NAME not in chosen and restore.is_wanted():
            return self.restore()
        if leader == NAME:
            clear_unfinished(False)
            take_the_lead(endpoints)
            return None
        if isinstance(leader, str):
            return waiting(f'it waits for {leader} to lead', f'Read the log of {leader}.')
        return leader

    def restore(self):
        """The next election finds the data on its disk."""
        time.sleep(max(0, self.next_restore - time.monotonic()))
        restoring = waiting('it restores the database from the archive', 'Give it time.')
        if not self.next_restore:
            self.publish(restoring)
        try:
            restore.restore()
            MEMBERS_RECORD.unlink(missing_ok=True)
            self.report['disk'] = read_disk()
            return restoring
        except restore.Failure as failure:
            self.next_restore = time.monotonic() + 10
            return waiting(f'it cannot restore from the archive yet: {failure}', 'It tries again by itself.')
        except restore.Unreachable as reason:
            self.next_restore = time.monotonic() + 60
            command = f'kubectl annotate pod {NAME} -n {NAMESPACE} berth/lead=true'
            fix = f'Choose another moment. To start a new, empty database, run: {command}'
            return stopped(f'it cannot restore from the archive: {reason}', fix)

    def publish(self, obstacle):
        report = json.dumps({**self.report, **obstacle, 'members': int(setting('members'))})
        if report == self.reported:
            return
        say(f'{NAME} does not start yet: {obstacle["cause"]}. {obstacle["fix"]}')
        annotate(f'pods/{NAME}', {REPORT: report})
        self.reported = report

    def wait(self):
        wrong_version = check_versions()
        # A container that restarts finds on its pod what the one before it was.
        forgotten = {'labels': {'${ROLE_LABEL}': None}, 'annotations': {REPORT: None, follow.REPORT: None}}
        started = time.monotonic()
        while True:
            try:
                if forgotten:
                    call(f'pods/{NAME}', {'metadata': forgotten})
                    forgotten = None
                obstacle = wrong_version or self.obstacle()
                if not obstacle:
                    return annotate(f'pods/{NAME}', {REPORT: None, 'berth/lead': None})
                self.publish(obstacle)
            except OSError as error:
                say(f'Looking at the other members failed: {error}')
            time.sleep(0.5 if time.monotonic() - started < 120 else 3)


if __name__ == '__main__':
    # The first process of a container ignores a signal that it has no handler for.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    # Kubernetes opens a volume's files to the pod's group, and Postgres refuses such a folder.
    if DATA.exists():
        DATA.chmod(0o700)
    rewind.give_up_unfinished()
    rewind.install()
    Gate().wait()
    inputs = follow.read_inputs()
    follow.write_files(inputs)
    if os.fork() == 0:
        follow.forever(inputs)
    os.execvp('patroni', ['patroni', str(PATRONI_FILE)])
`;
