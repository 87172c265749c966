files:
  /usr/sbin/a2enmod: program
  /usr/sbin/a2dismod: program
  /usr/sbin/a2ensite: program
  /usr/bin/htpasswd: program
  /etc/apache2/mods-available/ssl.load: LoadModule
  /etc/apache2/mods-available/dir.load: LoadModule
  /etc/apache2/mods-enabled/dir.load: -> ../mods-available/dir.load
  /etc/apache2/sites-available/a.conf: Listen 8080
  /etc/apache2/sites-enabled/ 775:
  /var/lib/apache2/site/enabled_by_admin/:
cases:
  - name: enable
    run: a2enmod -q ssl
    denied: [create /etc/apache2/mods-enabled/ssl.load]
  - name: disable
    run: a2dismod dir
    denied: [replace /etc/apache2/mods-enabled/dir.load]
  - name: marker
    run: a2ensite a.conf
    denied: [write /var/lib/apache2/site/enabled_by_admin]
  - name: nothing to do
    run: sh -ec "a2enmod dir; a2dismod ssl"
  - name: password file
    run: htpasswd -bc /etc/users a b
    denied: [write /etc/users]
  - name: password on the output
    run: htpasswd -nb a b
