<?php
$rows = array_map('str_getcsv', file(getenv('DATA_DIR') . '/stock.csv'));
$out = tempnam(sys_get_temp_dir(), 'export');
file_put_contents($out, json_encode($rows)) or exit(1);
readfile($out);
