// Which of the form's inputs a problem of the core belongs to.
import type { Problem } from '@aks-berth/core/model';
import type { Service } from '@aks-berth/core/model/internal';
import type { ChangeRequest } from '../../../common/changes.ts';
import type { Finding } from '../../../common/views.ts';
import { refusal } from '../findings.ts';
import { rowField, withAdvice } from '../form-words.ts';

export function volumeField(
  { volumes = [] }: ChangeRequest,
  volume: string | undefined,
  key: string,
): string | undefined {
  const index = volumes.findIndex(({ name }) => name === volume);
  return index === -1 ? undefined : `volumes.${index}.${key}`;
}

function ownField(request: ChangeRequest, service: Service, problem: Problem): string | undefined {
  const { path = '' } = problem;
  const [, index = 0, key] =
    /^spec\.(?:volumes\[(\d+)\]\.)?(size|autoGrow\.limit|snapshots\.(?:every|keep))$/.exec(path) ?? [];
  if (key !== undefined) return volumeField(request, service.volumes[Number(index)]?.name, key);
  const row = rowField(problem, 'env', request.env) ?? rowField(problem, 'parameters', request.parameters);
  if (row) return row;
  if (request.move && /^spec\.(?:placement|zone)\b/.test(path)) return 'move.zone';
  if (request.restore && path.startsWith('spec.restore'))
    return request.restore.at === undefined ? 'restore.snapshot' : 'restore.at';
  return /^spec\.(image|replicas|resources\.(?:cpu|memory)|backups\.keep)$/.exec(path)?.[1];
}

function copyField({ path = '', code }: Problem): string | undefined {
  if (code === 'moment-not-archived') return 'clone.at';
  const key = /^(?:metadata\.(name|namespace)|spec\.(replicas))$/.exec(path);
  return key ? `clone.${key[1] ?? key[2]}` : undefined;
}

/** The core's fix is an edit of the YAML, where the form has a way of its own. */
function otherWay({ restore, move }: ChangeRequest, { code, message }: Problem): string | undefined {
  const [cause] = message.split('\n');
  if (code !== 'needs-static' && code !== 'needs-delivery-berth') return undefined;
  if (restore) return `${cause}\nRestore it as a copy beside it.`;
  return move ? `${cause}\nClone the service, or ask the platform team.` : undefined;
}

/** Keeps the core's words. A problem of another spec says where it is. */
export function findingOf(
  request: ChangeRequest,
  service: Service,
  copyFile: string | undefined,
  problem: Problem,
): Finding {
  const { severity, message, code, file, line = 1 } = problem;
  if (request.clone && file === copyFile) {
    if (code !== 'source-not-shared')
      return { severity, field: copyField(problem), message: withAdvice(problem, copyField(problem)) };
    const cause = `${service.key} is not shared with the namespace ${request.clone.namespace}.`;
    return refusal('clone.share', cause, 'Share it in this request, or choose another namespace.');
  }
  // The plan only warns of such a line, but a request for nothing else would do nothing.
  if (request.restore && code === 'restore-done' && service.postgres) {
    const cause = `${service.key} has gone back to this moment before, and Berth does that only once.`;
    return refusal('restore.at', cause, 'Choose a moment one second apart.');
  }
  if (file === service.origin.file && (problem.service ?? service.key) === service.key) {
    const field = ownField(request, service, problem);
    return { severity, field, message: otherWay(request, problem) ?? withAdvice(problem, field) };
  }
  return { severity, field: undefined, message: `${file}:${line}: ${message}` };
}
