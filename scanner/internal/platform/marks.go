package platform

import "maps"

// serviceEnv is what the kubelet tells every container of the API server. Start scripts take it as the sign of a pod.
// The address is loopback, so that a run which is given it reaches no other host.
var serviceEnv = map[string]string{
	"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": "443", "KUBERNETES_SERVICE_PORT_HTTPS": "443",
	"KUBERNETES_PORT": "tcp://127.0.0.1:443", "KUBERNETES_PORT_443_TCP": "tcp://127.0.0.1:443",
	"KUBERNETES_PORT_443_TCP_ADDR": "127.0.0.1", "KUBERNETES_PORT_443_TCP_PORT": "443", "KUBERNETES_PORT_443_TCP_PROTO": "tcp",
}

// StartEnv is Env with the variables that the kubelet adds to every container.
func (c *Container) StartEnv() map[string]string {
	env := maps.Clone(serviceEnv)
	maps.Copy(env, c.Env)
	return env
}

// addTokenMount adds the place of the service account's token. The pod or the account may decline it, so it is opaque.
func (c *Container) addTokenMount() {
	c.mounts = append(c.mounts, Mount{Path: c.Tree.Resolve("/var/run/secrets/kubernetes.io").Path, ReadOnly: true, Opaque: true})
}
