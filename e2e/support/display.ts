import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** Where there is no display, each worker gets its own: windows on a shared one take the focus from each other. */
export async function withDisplay(work: () => Promise<void>) {
  if (process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY) return work();
  const server = spawn('Xvfb', ['-displayfd', '1', '-noreset', '-screen', '0', '1920x1200x24'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [number] = await once(server.stdout, 'data');
  process.env.DISPLAY = `:${Number.parseInt(number)}`;
  await work();
  server.kill();
}
