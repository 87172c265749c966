const { createWriteStream } = require('fs');
const { createServer } = require('http');
const { join } = require('path');
const config = require('./config.json');

createServer((request, response) => {
  const file = createWriteStream(join(config.uploadDir, `${Date.now()}.bin`));
  request.pipe(file).on('finish', () => response.end('stored'));
}).listen(config.port);
