// An independent model of which data must be where. It knows the specs that were merged and the lines that pods
// wrote, and shares no code with the planner.
import { serviceYaml, type Resource } from '../../packages/core/test/world.ts';
import type { View } from './view.ts';

const SKUS = { database: 'Premium_LRS', 'zone-redundant': 'Premium_ZRS', streaming: 'StandardSSD_LRS' };

export interface VolumeSpec {
  name: string;
  sizeGiB: number;
  /** Only `streaming` lets a disk go with its replica. */
  profile: keyof typeof SKUS;
  restore?: Record<number, string>;
  source?: object;
  scrub?: object;
}

export interface ServiceSpec {
  name: string;
  replicas: number;
  zones?: number[];
  placement?: Record<number, number>;
  volumes: VolumeSpec[];
}

interface Slot {
  service: ServiceSpec;
  volume: VolumeSpec;
  replica: number;
  key: string;
}

function slotsOf(services: ServiceSpec[]): Slot[] {
  return services.flatMap((service) =>
    service.volumes.flatMap((volume) =>
      Array.from({ length: service.replicas }, (_, replica) => ({
        service,
        volume,
        replica,
        key: `${volume.name}-${service.name}-${replica}`,
      })),
    ),
  );
}

/** The name of the claim that it is for. */
function slotKeyOf({ tags = {} }: Resource): string {
  return `${tags['berth-volume']}-${tags['berth-service']}-${tags['berth-replica']}`;
}

function originOf({ properties }: Resource): string {
  return (properties.creationData as { sourceResourceId?: string }).sourceResourceId?.split('/').at(-1) ?? '';
}

export function startsWith(lines: string[], first: string[]): boolean {
  return first.every((line, index) => lines[index] === line);
}

export class Ledger {
  readonly namespace: string;
  /** The lines of each snapshot that a spec may restore. */
  readonly snapshots = new Map<string, string[]>();
  services: ServiceSpec[] = [];
  /** Each line that was ever seen, as "volume line", with the slot that it was first seen in. */
  readonly #lines = new Map<string, string>();
  /** Each disk that was ever seen as more than an unfinished copy, by its unique id. */
  readonly #disks = new Map<unknown, Resource>();
  readonly #wishes = new Map<string, string[]>();
  readonly #largest = new Map<string, number>();
  /** Slots whose disk may have been deleted, as their profile allows, since they last served. */
  readonly #disposed = new Set<string>();
  /** Disks from before such a deletion. They have no successor. */
  readonly #orphans = new Set<string>();

  constructor(namespace: string) {
    this.namespace = namespace;
  }

  get lineCount(): number {
    return this.#lines.size;
  }

  /** Takes note of a merge, and answers its file. */
  declare(services: ServiceSpec[]): Record<string, string | null> {
    const staying = new Set(slotsOf(services).map(({ key }) => key));
    for (const { key, volume } of slotsOf(this.services))
      if (volume.profile === 'streaming' && !staying.has(key)) this.#disposed.add(key);
    this.services = services;
    for (const { service, volume, replica, key } of slotsOf(services)) {
      const restores = service.volumes.flatMap(({ restore }) => restore?.[replica] ?? []);
      const profile = service.volumes[0].profile;
      const wish = JSON.stringify([service.zones, service.placement?.[replica], profile, restores]);
      const earlier = this.#wishes.get(`${service.name}-${replica}`) ?? [];
      if (earlier.at(-1) !== wish) this.#wishes.set(`${service.name}-${replica}`, [...earlier, wish]);
      this.grown(key, volume.sizeGiB);
    }
    const documents = services.map(({ name, volumes, ...spec }) =>
      serviceYaml(`${this.namespace}/${name}`, {
        ...spec,
        volumes: volumes.map(({ sizeGiB, ...volume }) => ({
          ...volume,
          mountPath: `/${volume.name}`,
          size: `${sizeGiB}Gi`,
        })),
      }),
    );
    return { [`cases/${this.namespace}.yaml`]: documents.join('---\n') || null };
  }

  grown(claim: string, sizeGiB: number): void {
    this.#largest.set(claim, Math.max(sizeGiB, this.#largest.get(claim) ?? 0));
  }

  /** For a disk that the user asks to have purged. */
  giveUp(claim: string): void {
    this.#disposed.add(claim);
  }

  /** What holds at every moment, also after a crash: a line that was once written is on some disk, and no disk is gone. */
  checkNothingLost(view: View): string[] {
    const present = new Set<string>();
    for (const disk of view.disks(this.namespace)) {
      for (const text of view.journal(disk)) {
        const line = `${disk.tags?.['berth-volume'] ?? 'data'} ${text}`;
        present.add(line);
        if (!this.#lines.has(line)) this.#lines.set(line, slotKeyOf(disk));
      }
    }
    const lost = [...this.#lines].filter(([line, slot]) => !present.has(line) && !this.#disposed.has(slot));
    return [
      ...(lost.length > 0 ? [`${lost.length} lines are lost, such as "${lost[0][0]}"`] : []),
      ...this.#checkNoDiskGone(view.disks(this.namespace)),
    ];
  }

  /** One that goes between two looks would take lines with it that nobody has seen. */
  *#checkNoDiskGone(present: Resource[]): Generator<string> {
    for (const [id, disk] of this.#disks) {
      if (present.some(({ properties }) => properties.uniqueId === id)) continue;
      if (!this.#disposed.has(slotKeyOf(disk))) yield `the disk ${disk.name} is gone`;
      this.#disks.delete(id);
    }
    for (const disk of present)
      if (disk.tags?.['berth-state'] !== 'candidate') this.#disks.set(disk.properties.uniqueId, disk);
  }

  /** What holds after an apply that succeeded. */
  checkConverged(view: View): string[] {
    const { namespace } = this;
    const slots = slotsOf(this.services);
    const claims = slots.map(({ key }) => key).toSorted();
    const left = view.snapshots(namespace).filter(({ name }) => !this.snapshots.has(name));
    const unlisted = view.disks(namespace).filter((disk) => disk.tags?.['berth-cluster'] && !view.isListed(disk));
    return [
      ...this.checkNothingLost(view),
      ...slots.flatMap((slot) => [...this.#checkSlot(view, slot)].map((fault) => `${slot.key}: ${fault}`)),
      ...view.planned(namespace).map((change) => `the next plan has: ${change}`),
      ...left.map(({ name }) => `the snapshot ${name} is left`),
      ...unlisted.map(({ name }) => `the disk ${name} is in no list`),
      ...(view.claims(namespace).join() === claims.join() ? [] : [`its claims are ${view.claims(namespace).join()}`]),
      ...(view.volumes(namespace).join() === claims.join() ? [] : [`it has PVs for ${view.volumes(namespace).join()}`]),
    ];
  }

  *#checkSlot(view: View, slot: Slot): Generator<string> {
    const { service, volume, replica, key } = slot;
    const disk = view.diskOf(this.namespace, key);
    if (!disk) return yield 'no disk is bound';
    const all = view.disks(this.namespace).filter((other) => slotKeyOf(other) === key);
    if (this.#disposed.delete(key)) {
      for (const { name } of all) if (name !== disk.name) this.#orphans.add(name);
      for (const [line, seenIn] of this.#lines) if (seenIn === key) this.#lines.delete(line);
    }
    const generations = all.filter(({ name }) => !this.#orphans.has(name));
    if (generations.at(-1) !== disk) yield `it is on ${disk.name}, which is not its newest disk`;
    const wishes = this.#wishes.get(`${service.name}-${replica}`)!;
    if (generations.length > wishes.length) yield `${generations.length} disks, for ${wishes.length} wishes`;
    yield* this.#checkDescent(view, generations, volume.restore?.[replica]);
    yield* this.#checkPlace(view, slot, disk);
  }

  /** Each generation starts with all of the one before it, or with just a snapshot that was asked for. */
  *#checkDescent(view: View, generations: Resource[], wanted: string | undefined): Generator<string> {
    const restored = generations.map(originOf).filter((origin) => this.snapshots.has(origin));
    if (new Set(restored).size < restored.length) yield `a restore fired twice: ${restored.join()}`;
    if (wanted && !restored.includes(wanted)) yield `${wanted} was not restored`;
    for (const [index, disk] of generations.entries()) {
      const older = index > 0 ? view.journal(generations[index - 1]) : [];
      const inherited = this.snapshots.get(originOf(disk)) ?? older;
      const lines = view.journal(disk);
      if (!startsWith(lines, inherited)) yield `${disk.name} lacks lines of its origin`;
      if (lines.slice(inherited.length).some((line) => older.includes(line))) yield `${disk.name} has lines too many`;
      if (lines.some((line, number) => Number.parseInt(line) !== number + 1)) yield `${disk.name} has a gap`;
    }
  }

  *#checkPlace(view: View, { service, volume, replica, key }: Slot, disk: Resource): Generator<string> {
    const size = Number(disk.properties.diskSizeGB);
    if (size < volume.sizeGiB || size > this.#largest.get(key)!) yield `its disk has ${size} GiB`;
    if (disk.sku?.name !== SKUS[volume.profile]) yield `its disk is ${disk.sku?.name}`;
    const podZone = view.readyIn(this.namespace, `${service.name}-${replica}`);
    if (podZone === undefined) yield 'its pod is not Ready';
    if (!view.journal(disk).at(-1)?.includes(` ${service.name}-${replica} `)) yield 'its pod does not write to it';
    if (volume.profile === 'zone-redundant') return;
    const zone = Number(disk.zones?.[0]);
    const placed = service.placement?.[replica];
    if (!(placed ? [placed] : (service.zones ?? [1, 2, 3])).includes(zone)) yield `its disk is in zone ${zone}`;
    if (podZone !== undefined && podZone !== zone) yield `its pod is in zone ${podZone}, and its disk in ${zone}`;
  }
}
