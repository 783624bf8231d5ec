import { APP_USER, PATRONI_PORT, POSTGRES_PORT, SYSTEM_PASSWORDS, TLS_KEYS } from '../../../model/postgres/names.ts';

/** On a running member: the digest of the files that it has taken up, after `primary:` once their SQL has run too. */
export const FOLLOWED_ANNOTATION = 'berth/followed';
/** On the primary: why that SQL fails. */
export const FAILURE_ANNOTATION = 'berth/follow-failed';

/** The digest is of these and of the Secrets' `revision`, in this order. */
export const FOLLOWED_SETTINGS = ['patroni.json', 'databases', 'members'] as const;
const FOLLOWED_SECRETS = ['password', ...SYSTEM_PASSWORDS, ...TLS_KEYS, 'revision'];

export const SET_UP_SQL = String.raw`\getenv app_password BERTH_PASSWORD
\getenv superuser_password BERTH_SUPERUSER
\getenv replication_password BERTH_REPLICATION
\getenv databases BERTH_DATABASES
SELECT 'CREATE ROLE ${APP_USER} LOGIN' WHERE to_regrole('${APP_USER}') IS NULL \gexec
SELECT 'CREATE ROLE standby LOGIN REPLICATION' WHERE to_regrole('standby') IS NULL \gexec
ALTER ROLE ${APP_USER} PASSWORD :'app_password';
ALTER ROLE postgres PASSWORD :'superuser_password';
ALTER ROLE standby PASSWORD :'replication_password';

-- A database is created once. If someone drops it, an empty one must not take its place.
CREATE SCHEMA IF NOT EXISTS berth;
CREATE TABLE IF NOT EXISTS berth.created_databases (name text PRIMARY KEY);
SELECT format('CREATE DATABASE %I OWNER ${APP_USER} TEMPLATE template0', name)
  FROM json_array_elements_text(:'databases') AS name
  WHERE name NOT IN (SELECT datname FROM pg_database UNION SELECT name FROM berth.created_databases) \gexec
BEGIN;
DELETE FROM berth.created_databases;
INSERT INTO berth.created_databases SELECT json_array_elements_text(:'databases');
COMMIT;
`;

export const FOLLOW = String.raw`"""Runs beside Patroni, and brings each change of the mounted settings and Secrets to the running member."""
import hashlib
import json
import os
import signal
import subprocess
import time

import rewind
from common import AGREED, DATA, ENDPOINTS, MEMBERS_RECORD, NAME, PATRONI_FILE, RUN, SECRETS, SETTINGS
from common import annotate, ensure_endpoints, listed, owner_of, replace_file, say, setting

REPORT = '${FOLLOWED_ANNOTATION}'
FAILURE = '${FAILURE_ANNOTATION}'

SESSION = {
    # No standby can confirm a commit before the password for replication is set.
    'synchronous_commit': 'local',
    'default_transaction_read_only': 'off',
    'statement_timeout': '0',
    'search_path': 'pg_catalog',
    # These would write the passwords to the log or to a view.
    'log_statement': 'none',
    'log_min_duration_statement': '-1',
    'log_min_duration_sample': '-1',
    'log_transaction_sample_rate': '0',
    'log_min_error_statement': 'panic',
    'pg_stat_statements.track_utility': 'off',
    'pgaudit.log': 'none',
}


def read_inputs():
    settings = {name: setting(name) for name in ${JSON.stringify(FOLLOWED_SETTINGS)}}
    return {**settings, **{name: (SECRETS / name).read_text('utf-8') for name in ${JSON.stringify(FOLLOWED_SECRETS)}}}


def write_files(inputs):
    # Postgres accepts only a key that nobody else may read.
    for name in ${JSON.stringify(TLS_KEYS)}:
        replace_file(RUN / name, inputs[name])
    config, address = json.loads(inputs['patroni.json']), os.environ['POD_IP']
    config['name'] = NAME
    config['kubernetes']['pod_ip'] = address
    config['restapi']['connect_address'] = address + ':${PATRONI_PORT}'
    config['restapi']['authentication']['password'] = inputs['patroni']
    config['postgresql']['connect_address'] = address + ':${POSTGRES_PORT.port}'
    config['postgresql']['bin_name'] = {'pg_rewind': str(rewind.PROGRAM)}
    for user in ('superuser', 'replication'):
        config['postgresql']['authentication'][user]['password'] = inputs[user]
    replace_file(PATRONI_FILE, json.dumps(config, ensure_ascii=False))


def psql(*arguments, **variables):
    options = ' '.join(f'-c {name}={value}' for name, value in SESSION.items())
    env = {**os.environ, 'PGOPTIONS': options, 'PGCLIENTENCODING': 'UTF8', 'PGCONNECT_TIMEOUT': '5', **variables}
    command = ['psql', '-XqAt', '-v', 'ON_ERROR_STOP=1', '-v', 'VERBOSITY=terse', *arguments]
    return subprocess.run(command, env=env, capture_output=True, encoding='utf-8')


def set_up(inputs):
    """Gives Postgres's error, if there is one."""
    variables = {'BERTH_' + name.upper(): inputs[name] for name in ('password', 'superuser', 'replication', 'databases')}
    done = psql('-f', str(SETTINGS / 'set-up.sql'), **variables)
    return None if done.returncode == 0 else done.stderr.strip().splitlines()[-1]


def is_standby():
    return (DATA / 'postmaster.pid').exists() and (DATA / 'standby.signal').exists()


def is_writable():
    return (DATA / 'postmaster.pid').exists() and not (DATA / 'standby.signal').exists()


class Follower:
    def __init__(self, inputs):
        self.inputs = inputs
        self.report = None
        self.next_look = 0
        self.members = None

    def record_members(self):
        """The settings ask for fewer before any member goes, and a scale-down may stop there."""
        staying = [name for name, pod in listed('pods').items() if 'deletionTimestamp' not in pod]
        members = max([int(self.inputs['members']), *(int(name.rpartition('-')[2]) + 1 for name in staying)])
        if members != self.members and NAME in staying:
            replace_file(MEMBERS_RECORD, str(members))
            self.members = members

    def leads(self):
        """Looks after the Endpoints too. A new database counts only once Patroni has finished making it."""
        endpoints = ensure_endpoints()
        config = endpoints[ENDPOINTS[1]]
        if endpoints[ENDPOINTS[0]].get('leader') != NAME or not config.get('initialize') or not is_writable():
            return False
        if self.report and self.report.startswith('primary:'):
            self.agree(config)
        return True

    def agree(self, config):
        owner = owner_of(listed('pods')[NAME])
        if owner and config.get(AGREED) != owner:
            annotate('endpoints/' + ENDPOINTS[1], {AGREED: owner})

    def step(self):
        inputs = read_inputs()
        if inputs != self.inputs:
            write_files(inputs)
            os.kill(os.getppid(), signal.SIGHUP)
            self.inputs, self.report = inputs, None
        if self.members and self.members > int(inputs['members']):
            self.record_members()
        public = [inputs[name] for name in ${JSON.stringify([...FOLLOWED_SETTINGS, 'revision'])}]
        digest = hashlib.sha256('\0'.join(public).encode()).hexdigest()[:32]
        report = 'primary:' + digest if is_writable() else digest
        if report == self.report and time.monotonic() < self.next_look:
            return
        self.next_look = time.monotonic() + 5
        # A write that timed out can still arrive, and replace a newer report.
        if self.report and listed('pods')[NAME]['annotations'].get(REPORT) != self.report:
            self.report = None
        leads = self.leads()
        # The record below says that this disk has had the database, so it waits until that is so.
        if report == self.report or leads != (report != digest) or not (leads or is_standby()):
            return
        failure = set_up(inputs) if leads else None
        if failure:
            say('Setting the passwords and databases failed: ' + failure)
            annotate(f'pods/{NAME}', {FAILURE: failure})
            return time.sleep(2)
        self.record_members()
        if leads:
            self.agree({})
        annotate(f'pods/{NAME}', {REPORT: report, FAILURE: None})
        self.report = report


def forever(inputs):
    follower = Follower(inputs)
    while True:
        try:
            rewind.restart_if_cut_short()
            follower.step()
        except Exception as error:
            say(f'Following the settings failed: {error!r}')
            time.sleep(5)
        time.sleep(0.5)
`;
