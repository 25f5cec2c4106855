// Runs inside a private network, which lasts as long as this process does. A socket keeps the network in which it
// was made, so connections cross between the two by being handed over Node's IPC channel.
const events = require('node:events');
const net = require('node:net');

const LOOPBACK = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];
/** @type {Map<number, net.Server>} */
const exits = new Map();

/** @param {number[]} ports The ports that are taken outside. A connection to one is Relevo's to judge. */
async function setExits(ports) {
  for (const [port, server] of exits) {
    if (ports.includes(port)) continue;
    server.close();
    exits.delete(port);
  }
  for (const port of ports.filter((each) => !exits.has(each))) {
    const server = net.createServer({ pauseOnConnect: true }, (socket) => {
      // Node would keep a listener in Relevo for each server whose sockets it is handed, for good.
      Reflect.deleteProperty(socket, 'server');
      process.send?.({ port }, socket);
    });
    await events.once(server.listen(port), 'listening').then(
      () => exits.set(port, server),
      // The port is privileged, or a command in here has it.
      () => undefined,
    );
  }
  process.send?.({ pid: process.pid });
}

/**
 * @param {net.Socket} socket
 * @param {number} port
 */
function letIn(socket, port) {
  /** @type {net.LookupFunction} */
  const lookup = (_name, _options, found) => setImmediate(found, null, LOOPBACK);
  const options = { autoSelectFamily: true, allowHalfOpen: true, noDelay: true };
  const server = net.connect({ host: 'localhost', port, lookup, ...options });
  socket.allowHalfOpen = true;
  socket.setNoDelay().on('error', () => server.destroy());
  server.on('error', () => socket.destroy());
  socket.pipe(server).pipe(socket);
}

process.on('message', (/** @type {{ exits: number[] } | { port: number }} */ message, socket) => {
  if ('exits' in message) void setExits(message.exits);
  else if (socket instanceof net.Socket) letIn(socket, message.port);
});
// Node never reports the loss of the IPC channel while a socket is being handed over.
process.stdin.on('close', () => process.exit()).resume();
