const fs = require('fs');
const http = require('http');
const path = require('path');

const uploads = path.resolve(process.env.UPLOAD_DIR || 'uploads');
fs.mkdirSync(uploads, { recursive: true });

http.createServer((req, res) => {
  const out = fs.createWriteStream(path.join(uploads, `${Date.now()}.bin`));
  req.pipe(out).on('finish', () => res.end('stored\n'));
}).listen(3000);
