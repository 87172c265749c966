package secrets

import (
	"path"
	"slices"
	"strings"
)

// The lists are matched against a name spelled as in "^_db_password_$".
var (
	secretParts = strings.Fields(`password passwd passphrase passcode secret credential _creds_$ authorization auth_$
		apikey privatekey accesskey _api_key_ _private_key_ _access_key_ _key_$ _keys_$ _key_base_ _key_id_ _key_data_
		token_$ _token_ pass_$ _pass_ _pwd_$ _pw_$ _salt_$ _cookie_$ _pat_$ _psk_$ _dsn_$`)
	// These tell where a secret lies or how it is handled, or only look like a secret name.
	publicParts = strings.Fields(`file_$ path_$ dir_$ directory_$ folder_$ _home_$ _location_$ _port_$ _stdin_$
		_ttl_$ _length_$ _method_$ _encryption_$ _enabled_$ _required_$ _timeout_$ _key_name_$ _key_type_$ _key_size_$
		^_allow_ ^_use_ ^_skip_ ^_disable_ ^_enable_ ^_no_ ^_key_$ ^_keys_$ ^_pwd_$ ^_pw_$ ^_cookie_$ ^_pat_$
		proxy_pass_ cgi_pass_ uwsgi_pass_ grpc_pass_ memcached_pass_ bypass_$ _nopasswd_ _nss_wrapper_
		^_chpasswd_$ ^_htpasswd_$ ^_gpasswd_$ ^_mkpasswd_$`)
	// stems spare most words the lists: each secret part holds one.
	stems = strings.Fields("pass secret cred auth key token pw salt cookie pat psk dsn")
)

// IsName reports whether a variable, flag or setting of this name holds a secret.
func IsName(name string) bool { return isName(name, strings.ToLower(name)) }

func isName(name, lower string) bool {
	if len(name) < 3 || !holds(lower, stems...) {
		return false
	}
	name = spell(name)
	return holds(name, secretParts...) && !holds(name, publicParts...)
}

// spell gives dbPassword2, DB_PASSWORD and --db-password one spelling.
func spell(name string) string {
	out := append(make([]byte, 0, 64), "^_"...)
	var last byte
	for _, c := range []byte(name + "_") {
		isLetter := isAlphanumeric(c) && c > '9'
		if startsWord := c <= 'Z' && last >= 'a'; (!isLetter || startsWord) && out[len(out)-1] != '_' {
			out = append(out, '_')
		}
		if last = c; isLetter {
			out = append(out, c|0x20)
		}
	}
	return string(append(out, '$'))
}

// IsSecret reports whether a variable's value must stay out of reports.
func IsSecret(name, value string) bool { return IsName(name) && !isPublic(value) }

// IsPlainPath reports whether a variable only names a path, which a finding has to be able to show.
func IsPlainPath(name, value string) bool {
	return !IsName(name) && strings.HasPrefix(value, "/") && lengthOf(value, isPathByte) == len(value)
}

func isPathByte(c byte) bool { return isWordByte(c) || c == '/' }

var (
	switches      = strings.Fields("true false yes no on off none null nil 0 1")
	topDirs       = strings.Fields("/etc/ /run/ /var/ /opt/ /usr/ /home/ /srv/ /app/ /data/ /config/ /secrets/ /tmp/ /mnt/ ./ ~/")
	keyExtensions = strings.Fields(".key .pem .crt .p12 .jks")
)

// isPublic spots the values of a secret name that say nothing secret: a switch, or where the secret lies.
func isPublic(value string) bool {
	if strings.Trim(value, "*") == "" || slices.ContainsFunc(switches, func(s string) bool { return strings.EqualFold(s, value) }) {
		return true
	}
	if lengthOf(value, func(c byte) bool { return isPathByte(c) || strings.IndexByte("~${}", c) >= 0 }) < len(value) {
		return false
	}
	// Base64 can begin with a slash too, but has capitals.
	isDeep := value[0] == '/' && strings.Count(value, "/") > 1 && value == strings.ToLower(value)
	return isDeep || startsWith(value, topDirs...) || slices.Contains(keyExtensions, path.Ext(value))
}
