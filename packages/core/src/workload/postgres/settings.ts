// The ConfigMap that the members mount. It is not part of the pod template, so a change of it restarts no pod.
import { patroniConfiguration } from '../../model/postgres/configuration.ts';
import type { Postgres, Service } from '../../model/specs.ts';
import { archivePrograms } from './archive/programs.ts';
import { COMMON } from './member/common.ts';
import { ELECTION } from './member/election.ts';
import { FOLLOW, SET_UP_SQL } from './member/follow.ts';
import { REWIND } from './member/rewind.ts';
import { START } from './member/start.ts';

export function memberSettings(service: Service, postgres: Postgres): Record<string, string> {
  return {
    version: String(postgres.version),
    members: String(service.replicas),
    databases: JSON.stringify(postgres.databases),
    'patroni.json': JSON.stringify(patroniConfiguration(service)),
    'start.py': START,
    'common.py': COMMON,
    'election.py': ELECTION,
    'follow.py': FOLLOW,
    'rewind.py': REWIND,
    'set-up.sql': SET_UP_SQL,
    ...archivePrograms(service),
  };
}
