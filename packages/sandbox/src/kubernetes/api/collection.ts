import { setTimeout as sleep } from 'node:timers/promises';
import { timestamp } from '../../values.ts';
import { ignoreStatus, type ApiClient } from './client.ts';
import { keyOf, type KubeObject } from './objects.ts';

const RELIST_DELAY_MS = 200;

interface Kind {
  apiVersion: string;
  kind: string;
  plural: string;
}

/** `current` is undefined after a deletion, `previous` for a new object. */
type Listener<T> = (key: string, current: T | undefined, previous: T | undefined) => void;

/** All objects of one kind, kept current by a watch, and the writes to them. */
export class Collection<T extends KubeObject> {
  readonly #api: ApiClient;
  readonly #kind: Kind;
  readonly #items = new Map<string, T>();
  readonly #listeners: Listener<T>[] = [];
  readonly #sleepers = new Map<string, Set<() => void>>();

  constructor(api: ApiClient, kind: Kind) {
    this.#api = api;
    this.#kind = kind;
  }

  /** Resolves after the first list; watches until the client's signal ends. */
  async start(): Promise<void> {
    void this.#follow(await this.#list());
  }

  /** `wake` is called once, when this object next appears, changes or goes. */
  get(key: string, wake?: () => void): T | undefined {
    if (wake) this.#sleepers.set(key, (this.#sleepers.get(key) ?? new Set<() => void>()).add(wake));
    return this.#items.get(key);
  }

  all(): T[] {
    return [...this.#items.values()];
  }

  onChange(listener: Listener<T>): void {
    this.#listeners.push(listener);
  }

  /** Reads a cluster-wide object from the API server itself. */
  fetch(name: string): Promise<T | undefined> {
    return this.#api.send<T>('GET', `${this.#path()}/${name}`).catch(ignoreStatus(404));
  }

  /** Creates a cluster-wide object. */
  create(body: object): Promise<T> {
    const { apiVersion, kind } = this.#kind;
    return this.#api.send('POST', this.#path(), { apiVersion, kind, ...body });
  }

  /** Fails rather than touch a newer object of the same name. */
  async patch(object: T, patch: { metadata?: object; spec?: object; status?: object }): Promise<T> {
    const path = this.#pathOf(object) + (patch.status ? '/status' : '');
    const metadata = { ...patch.metadata, uid: object.metadata.uid };
    const updated = await this.#api.send<T>('PATCH', path, { ...patch, metadata });
    // The writer's next look must see its own write, even when the watch lags.
    if (this.#items.get(keyOf(object))?.metadata.uid === updated.metadata.uid) this.#store(updated);
    return updated;
  }

  async addFinalizer(object: T, finalizer: string): Promise<void> {
    if (object.metadata.finalizers?.includes(finalizer)) return;
    await this.patch(object, { metadata: { finalizers: [finalizer] } });
  }

  async removeFinalizer(object: T, finalizer: string): Promise<void> {
    if (!object.metadata.finalizers?.includes(finalizer)) return;
    const metadata = { '$deleteFromPrimitiveList/finalizers': [finalizer] };
    await this.patch(object, { metadata }).catch(ignoreStatus(404));
  }

  /** With no grace period. */
  async delete(object: T): Promise<void> {
    const options = { gracePeriodSeconds: 0, preconditions: { uid: object.metadata.uid } };
    await this.#api.send('DELETE', this.#pathOf(object), options).catch(ignoreStatus(404, 409));
  }

  /** Records an Event. A namespace that is going takes none. */
  async report(object: T, type: 'Normal' | 'Warning', reason: string, message: string): Promise<void> {
    const { name, namespace, uid } = object.metadata;
    const now = timestamp();
    const event = {
      metadata: { generateName: `${name}-` },
      involvedObject: { apiVersion: this.#kind.apiVersion, kind: this.#kind.kind, name, namespace, uid },
      source: { component: this.#kind.kind === 'Pod' ? 'kubelet' : 'disk.csi.azure.com' },
      type,
      reason,
      message,
      count: 1,
      firstTimestamp: now,
      lastTimestamp: now,
    };
    const path = `/api/v1/namespaces/${namespace ?? 'default'}/events`;
    await this.#api.send('POST', path, event).catch(ignoreStatus(403, 404));
  }

  #path(namespace?: string): string {
    const { apiVersion, plural } = this.#kind;
    const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
    return namespace ? `${root}/namespaces/${namespace}/${plural}` : `${root}/${plural}`;
  }

  #pathOf({ metadata }: T): string {
    return `${this.#path(metadata.namespace)}/${metadata.name}`;
  }

  async #list(): Promise<string> {
    const list = await this.#api.send<{ items: T[]; metadata: { resourceVersion: string } }>('GET', this.#path());
    const listed = new Set(list.items.map(keyOf));
    for (const key of this.#items.keys()) if (!listed.has(key)) this.#set(key, undefined);
    for (const item of list.items) this.#store(item);
    return list.metadata.resourceVersion;
  }

  /** However a watch ends, a new list makes up for whatever it missed. */
  async #follow(firstVersion: string): Promise<void> {
    let version: string | undefined = firstVersion;
    while (!this.#api.signal.aborted) {
      try {
        await this.#watch(version ?? (await this.#list()));
      } catch {
        await sleep(RELIST_DELAY_MS);
      }
      version = undefined;
    }
  }

  async #watch(version: string): Promise<void> {
    const response = await this.#api.open('GET', `${this.#path()}?watch=true&resourceVersion=${version}`);
    let partial = '';
    for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
      const lines = (partial + chunk).split('\n');
      partial = lines.pop() ?? '';
      for (const line of lines) {
        const { type, object } = JSON.parse(line) as { type: string; object: T };
        if (type === 'ERROR') throw new Error(line);
        if (type === 'DELETED') this.#set(keyOf(object), undefined);
        else this.#store(object);
      }
    }
  }

  #store(object: T): void {
    const known = this.#items.get(keyOf(object));
    if (known && Number(known.metadata.resourceVersion) >= Number(object.metadata.resourceVersion)) return;
    this.#set(keyOf(object), object);
  }

  #set(key: string, current: T | undefined): void {
    const previous = this.#items.get(key);
    if (current) this.#items.set(key, current);
    else this.#items.delete(key);
    const sleepers = this.#sleepers.get(key) ?? [];
    this.#sleepers.delete(key);
    for (const wake of sleepers) wake();
    for (const listener of this.#listeners) listener(key, current, previous);
  }
}
