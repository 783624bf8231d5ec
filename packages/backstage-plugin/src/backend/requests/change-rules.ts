// What only a comparison of the old spec with the new one shows.
import { presetDefaults, PRESETS, type PresetName, type Service } from '@aks-berth/core/model/internal';
import type { Finding } from '../../common/views.ts';
import { caution, refusal } from './findings.ts';

/** `registry.example/library/postgres:17.2` is the program `postgres`, in the major version `17`. */
function programOf(image = ''): { name: string; major: string | undefined } {
  const [, name = '', major] = /(?:^|\/)([^/:@]+)(?::(\d+)?[^/@]*)?(?:@.*)?$/.exec(image) ?? [];
  return { name, major };
}

function presetOf({ workload }: Service): PresetName | undefined {
  const program = programOf(workload?.image).name;
  return PRESETS.map(({ name }) => name).find(
    (name) => program !== '' && programOf(presetDefaults(name).image).name === program,
  );
}

function checkReplicas(before: Service, after: Service): Finding[] {
  if (after.replicas < before.replicas) {
    const deleted = after.volumes.some(({ profile }) => profile.reclaim === 'Delete');
    const disks = deleted
      ? 'Their disks that are not retained are deleted, which a reviewer must allow.'
      : 'Their disks stay with their data, and are still billed.';
    return [
      caution('replicas', `This stops ${before.replicas - after.replicas} of ${before.replicas} replicas.`, disks),
    ];
  }
  const preset = presetOf(before);
  if (preset === undefined || before.replicas > 1 || after.replicas <= 1) return [];
  const { whyOneReplica } = presetDefaults(preset);
  if (whyOneReplica) return [refusal('replicas', whyOneReplica, 'Keep one replica.')];
  if (before.workload?.ports.some(({ name }) => name === 'cluster')) return [];
  const cause = `${before.key} was set up as a single server, so more replicas would not form a cluster.`;
  return [
    refusal('replicas', cause, 'Request a new service that survives the loss of a zone, or edit the spec by hand.'),
  ];
}

function checkImage(before: Service, after: Service): Finding[] {
  const [old, next] = [programOf(before.workload?.image), programOf(after.workload?.image)];
  if (old.name !== next.name) {
    const cause = 'This image has another name, and it gets the same disks.';
    return [caution('image', cause, 'Make sure that it reads the data that is there, from the same folder.')];
  }
  if (old.name !== 'postgres' || old.major === next.major) return [];
  return [
    caution(
      'image',
      'Postgres does not start on the data of another major version.',
      'If this is one, dump the data into a new service instead.',
    ),
  ];
}

export function checkChange(
  before: Service,
  after: Service,
  sizeField: (volume: string) => string | undefined,
): Finding[] {
  const shrunk = before.volumes.filter(({ sizeGiB }, index) => (after.volumes[index]?.sizeGiB ?? sizeGiB) < sizeGiB);
  return [
    ...shrunk.map(({ name, sizeGiB }) =>
      refusal(
        sizeField(name),
        `The volume ${name} has ${sizeGiB}Gi, and a disk cannot shrink.`,
        `Ask for ${sizeGiB}Gi or more.`,
      ),
    ),
    ...checkReplicas(before, after),
    ...checkImage(before, after),
  ];
}
