const fs = require('node:fs');
const http = require('node:http');

const squares = JSON.stringify([...Array(10).keys()].map((n) => n * n));
try {
  fs.writeFileSync('/app/cache/squares.json', squares);
} catch (err) {
  console.warn(`no cache: ${err.message}`);
}
http.createServer((request, response) => response.end(squares)).listen(3000);
