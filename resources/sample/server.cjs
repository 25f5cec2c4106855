const { readFileSync } = require('node:fs');
const { createServer } = require('node:http');

createServer((request, response) => {
  const [file, type] = request.url === '/app.js' ? ['app.js', 'text/javascript'] : ['index.html', 'text/html'];
  response.writeHead(200, { 'content-type': type }).end(readFileSync(file));
}).listen(process.env.PORT, '127.0.0.1');
