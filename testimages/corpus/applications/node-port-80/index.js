const http = require('node:http');

const port = Number(process.env.PORT ?? 80);
const server = http.createServer((request, response) => response.end('pong'));
server.listen(port, () => console.log(`listening on ${port}`));
