<?php
$page = 'Hello at ' . date('c');
$cache = __DIR__ . '/cache';
if (is_writable($cache)) {
    file_put_contents($cache . '/page.html', $page);
}
@file_put_contents(__DIR__ . '/hits.log', ".", FILE_APPEND);
echo $page;
