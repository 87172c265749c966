<?php
$db = new PDO('sqlite:' . __DIR__ . '/../storage/book.sqlite');
$db->exec('CREATE TABLE IF NOT EXISTS guests (at TEXT)');
$db->exec("INSERT INTO guests VALUES (datetime('now'))");
echo "signed\n";
