import { timestamp } from '../../values.ts';
import type { Simulation } from '../simulation.ts';

const INTERVAL_MS = 1000;

/**
 * The attach-detach controller takes a volume for mounted until the Node's next update says otherwise, even when the
 * attach failed. So a node with an unused attachment posts its status; the others spare the API server the writes.
 */
export function startHeartbeat(simulation: Simulation): void {
  const { api, state, machines, mounts } = simulation;
  const queue = simulation.queue('heartbeat', async (name) => {
    const node = state.nodes.get(name);
    if (!node || machines.get(name)?.reachable === false) return;
    await state.nodes.patch(node, { status: { conditions: [{ type: 'Ready', lastHeartbeatTime: timestamp() }] } });
  });
  const timer = setInterval(() => {
    const used = new Set(mounts.all().map(({ attachment }) => attachment));
    for (const { metadata, spec, status } of state.attachments.all()) {
      const isUnderWay = !status.attached && !status.attachError;
      if (!isUnderWay && !used.has(metadata.name)) queue.add(spec.nodeName);
    }
  }, INTERVAL_MS).unref();
  api.signal.addEventListener('abort', () => clearInterval(timer));
}
