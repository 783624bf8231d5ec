import { posix } from 'node:path';
import {
  presetProblems,
  renderPreset,
  type Cluster,
  type ClusterSpecs,
  type PresetOptions,
  type Volume,
} from '@aks-berth/core/model/internal';
import type { ServiceRequest } from '../../common/requests.ts';
import { storageOf } from '../../common/storage.ts';
import type { Finding } from '../../common/views.ts';
import { howOften } from '../../common/wording.ts';
import { findCluster, findService, problemsOf, withFile, type Revision } from '../repository/revision.ts';
import { chooseBranch } from './branches.ts';
import { renderEntity } from './catalog-entity.ts';
import { clusterChoice, presetChoice } from './choices.ts';
import { describeRequest } from './description.ts';
import { isRefused, refusal, toFinding } from './findings.ts';
import { layoutOf } from './layout.ts';
import { belongsTo, defaultOwner, namespaceOwner, notAMember, type Requester } from './ownership.ts';
import { refused, unknownCluster, unplanned, type RepositoryState, type Verdict } from './verdict.ts';

/** Judges a request for a new service against the repository, and writes its files. */
export function judgeNewService(
  request: ServiceRequest,
  requester: Requester,
  { revision, open }: RepositoryState,
): Verdict {
  const specs = findCluster(revision, request.cluster);
  if (!specs) return unknownCluster(revision, request.cluster);
  const findings = checkOwnership(request, requester, specs.cluster);

  // The names become paths and a branch, so nothing goes on until they are sound.
  const options = presetOptions(request, requester, specs);
  const unsound = presetProblems(options).filter(({ severity }) => severity === 'error');
  if (unsound.length > 0)
    return refused(...findings, ...unsound.map((problem) => toFinding(problem, undefined, volumeField)));

  const existing = findService(revision, request);
  if (existing) {
    const cause = `${existing.key} is already there, in ${existing.origin.file}.`;
    return refused(...findings, refusal('name', cause, 'Choose another name, or change that service instead.'));
  }

  const stem = freeStem(revision, specs.cluster, request);
  const [specPath, spec] = [`${stem}.yaml`, renderPreset(options)];
  const after = withFile(revision, specPath, spec);
  const branch = chooseBranch(request, requester, spec, open);
  findings.push(
    ...problemsOf(request, revision, after).map((problem) => toFinding(problem, specPath, volumeField)),
    ...branch.findings,
  );

  const [service, layout] = [findService(after, request), layoutOf(after, request)];
  if (!service || !layout) return unplanned(findings, specPath);
  if (isRefused(findings)) return { findings, layout };
  const facts: [string, string][] = [
    ['Preset', request.preset],
    ['Image', service.workload?.image ?? ''],
    ['Replicas', String(service.replicas)],
    ...service.volumes.map((volume): [string, string] => [`Volume ${volume.name}`, volumeInWords(volume)]),
    ['Owner', options.owner ?? ''],
  ];
  const proposal = {
    specPath,
    files: { [specPath]: spec, [`${stem}.catalog-info.yaml`]: renderEntity(request, service, request.preset) },
    branch,
    title: `Add ${service.key} to ${request.cluster}`,
    description: describeRequest({
      requester,
      wish: 'a new service',
      address: request,
      facts,
      layout,
      purpose: request.description,
    }),
  };
  return { findings, layout, proposal };
}

function volumeInWords({ sizeGiB, profile, autoGrow, snapshots }: Volume): string {
  const growth = autoGrow && `grows up to ${autoGrow.limitGiB}Gi`;
  const schedule = snapshots && `a snapshot ${howOften(snapshots.everyMs)}, ${snapshots.keep} kept`;
  return [`${sizeGiB}Gi`, profile.name, growth, schedule].filter(Boolean).join(', ');
}

function checkOwnership({ namespace, owner }: ServiceRequest, requester: Requester, cluster: Cluster): Finding[] {
  const keeper = namespaceOwner(cluster, namespace);
  if (keeper !== undefined && !belongsTo(requester, keeper))
    return [notAMember('namespace', `The namespace ${namespace}`, keeper, requester)];
  if (belongsTo(requester, owner)) return [];
  return [
    refusal(
      'owner',
      `${requester.ref} is not a member of ${JSON.stringify(owner)}.`,
      'Name one of your own groups, or leave the owner out.',
    ),
  ];
}

function presetOptions(request: ServiceRequest, requester: Requester, specs: ClusterSpecs): PresetOptions {
  const { preset, name, namespace, description, size, image, zones, autoGrow, snapshots } = request;
  const { replicas, profile, zonal } = storageOf(request, presetChoice(preset), clusterChoice(specs, requester));
  return {
    preset,
    name,
    namespace,
    description,
    size,
    image,
    replicas,
    profile,
    autoGrow,
    snapshots,
    zones: zonal && zones?.length ? zones.toSorted((a, b) => a - b) : undefined,
    volumes: request.volumes?.map((volume) => ({
      name: volume.name,
      mountPath: volume.mountPath,
      size: volume.size,
      profile: volume.profile ?? profile,
      autoGrow: volume.autoGrow,
      snapshots: volume.snapshots,
    })),
    owner: request.owner ?? namespaceOwner(specs.cluster, namespace) ?? defaultOwner(requester),
  };
}

/** Names mean nothing to Berth, so the obvious file may be taken, and its folder be a link or another cluster's. */
function freeStem({ files, tree }: Revision, cluster: Cluster, { namespace, name }: ServiceRequest): string {
  const home = posix.dirname(cluster.origin.file);
  const own = posix.join(home, namespace);
  const taken = new Set([...files.keys()].map((path) => path.toLowerCase()));
  const isAnotherCluster = tree.clusters.some((other) => posix.dirname(other.cluster.origin.file) === own);
  const folder = isAnotherCluster || taken.has(own.toLowerCase()) ? home : own;
  for (let attempt = 1; ; attempt++) {
    const stem = posix.join(folder, attempt === 1 ? name : `${name}.${attempt}`);
    if (!['.yaml', '.catalog-info.yaml'].some((ending) => taken.has(stem.toLowerCase() + ending))) return stem;
  }
}

/** The spec's first volume is the preset's own. */
function volumeField(index: number, key: string): string | undefined {
  if (index > 0) return `volumes.${index - 1}.${key}`;
  return key === 'name' || key === 'mountPath' ? undefined : key;
}
