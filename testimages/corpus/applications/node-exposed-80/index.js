const http = require('http');

const port = Number(process.env.PORT) || 80;
http.createServer((req, res) => res.end('pong\n')).listen(port);
