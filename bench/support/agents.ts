// Drives a coding agent through a number of turns, against a server that answers at once and judges nothing.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { API_KEY, type Reply, streamReply } from '../../e2e/support/stand-in/server';
import { peerEnvironment, peerFile, peerNode } from './peers.mjs';

const MODEL = 'claude-opus-5-6';
const PROMPT = 'Do the task.';
const CHARS_PER_TOKEN = 3.6;

type Call = NonNullable<Reply['calls']>[number];

export interface Agent {
  name: string;
  read(file: string): Call;
  run(command: string): Call;
  start(folder: any, url: string): { pid: number; exited: Promise<{ code: number | null; stderr: string }> };
}

function startPeer(program: string, args: string[], cwd: string, env: Record<string, string>) {
  const child = spawn(program, args, {
    cwd,
    env: { ...env, ANTHROPIC_API_KEY: API_KEY },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = Promise.all([once(child, 'close'), text(child.stderr)]).then(([[code], stderr]) => ({
    code,
    stderr,
  }));
  return { pid: child.pid!, exited };
}

export const relevoAgent = (relevo, flags: string[]): Agent => ({
  name: 'Relevo',
  read: (file) => ({ name: 'read_file', input: { path: file } }),
  run: (command) => ({ name: 'run_command', input: { command } }),
  start(folder, url) {
    const { child, exited } = relevo.run(folder, {
      args: ['--mode', 'auto', ...flags],
      env: { ANTHROPIC_BASE_URL: url },
    });
    return { pid: child.pid, exited };
  },
});

export const PI: Agent = {
  name: 'pi',
  read: (file) => ({ name: 'read', input: { path: file } }),
  run: (command) => ({ name: 'bash', input: { command } }),
  start({ root }, baseUrl) {
    const env = peerEnvironment();
    const settings = path.join(env.HOME, '.pi/agent');
    fs.mkdirSync(settings, { recursive: true });
    fs.writeFileSync(
      path.join(settings, 'models.json'),
      JSON.stringify({ providers: { anthropic: { baseUrl } } }),
    );
    const args = ['--offline', '--provider', 'anthropic', '--model', MODEL, '--print', PROMPT];
    return startPeer(peerNode(), [peerFile('.bin/pi'), ...args], root, env);
  },
};

export const CLAUDE_CODE: Agent = {
  name: 'Claude Code',
  read: (file) => ({ name: 'Read', input: { file_path: file } }),
  run: (command) => ({ name: 'Bash', input: { command } }),
  start: ({ root }, url) =>
    startPeer(
      peerFile('.bin/claude'),
      ['--print', PROMPT, '--model', MODEL, '--allowedTools', 'Read,Bash(echo *)'],
      root,
      {
        ...peerEnvironment(),
        ANTHROPIC_BASE_URL: url,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      },
    ),
};

interface Work {
  turns: number;
  callAt: (turn: number) => Call;
  /** What the result of that call must hold, so that a refused call is never timed as a quick one. */
  resultAt: (turn: number) => string;
  /** Between turns, and outside their time. */
  afterTurn?: (turn: number, pid: number) => void;
}

/** A turn is timed from the end of a reply to the arrival of the whole next request. */
export async function timeTurns(agent: Agent, folder, { turns, callAt, resultAt, afterTurn }: Work) {
  const times: number[] = [];
  const faults: string[] = [];
  let [answeredAt, firstRequestChars] = [0, 0];

  function replyTo(received: string, arrivedAt: number): Reply {
    if (answeredAt) {
      if (!received.includes(resultAt(times.length))) faults.push(received.slice(-1000));
      times.push(arrivedAt - answeredAt);
      afterTurn?.(times.length, running.pid);
    }
    firstRequestChars ||= received.length;
    return times.length < turns ? { calls: [callAt(times.length)] } : { text: 'Done.' };
  }

  async function serve(incoming, response) {
    const bytes = await buffer(incoming);
    const arrivedAt = performance.now();
    if (incoming.url.split('?')[0] !== '/v1/messages') return response.writeHead(404).end();
    const received = bytes.toString();
    const isTurn = received.includes('"input_schema"') && incoming.headers['x-relevo-purpose'] !== 'summary';
    const reply = isTurn ? replyTo(received, arrivedAt) : { text: 'Files were read.' };
    const usage = { input_tokens: Math.round(received.length / CHARS_PER_TOKEN) };
    await streamReply(response, reply, { usage, callIds: [`toolu_${times.length}`] } as any, 'signature');
    if (isTurn) answeredAt = performance.now();
  }

  const server = http.createServer((incoming, response) => void serve(incoming, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const running = agent.start(folder, `http://127.0.0.1:${(server.address() as any).port}`);
  const { code, stderr } = await running.exited;
  server.close();
  if (code !== 0 || times.length !== turns || faults.length > 0) {
    throw new Error(
      `${agent.name} exited with ${code} after ${times.length} turns. ${faults[0] ?? ''} ${stderr}`,
    );
  }
  return { times, firstRequestChars };
}
