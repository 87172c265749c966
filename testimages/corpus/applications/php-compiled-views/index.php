<?php
$view = dirname(__DIR__) . '/storage/views/home.html';
if (!is_file($view)) {
    file_put_contents($view, "compiled home\n") or exit(1);
}
readfile($view);
