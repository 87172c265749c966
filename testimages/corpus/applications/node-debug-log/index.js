const fs = require('fs');
const http = require('http');
const config = require('./config.json');

if (process.env.TRACE) {
  fs.writeFileSync('trace.log', 'started\n');
}
fs.writeFile('last-start.txt', new Date().toISOString(), (err) => {
  if (err) console.warn('start time not saved:', err.code);
});

http.createServer((req, res) => res.end(config.upstream.host)).listen(config.port);
