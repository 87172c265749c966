#!/bin/sh
# Builds the two base images of the corpus into podman's storage, unless they are there. Needs root on Debian 12.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

import() {
    container=$(buildah from scratch)
    buildah add --quiet "$container" "$1" /
    buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
    buildah commit --quiet --rm "$container" "$2"
}

if ! podman image exists localhost/corpus-debian; then
    set --
    [ ! -f /etc/apt/sources.list.d/debian.sources ] || set -- /etc/apt/sources.list.d/debian.sources
    # policy-rc.d keeps packages from starting their services during a build.
    mmdebstrap --variant=minbase \
        --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
        --customize-hook='printf "#!/bin/sh\nexit 101\n" >"$1/usr/sbin/policy-rc.d" && chmod +x "$1/usr/sbin/policy-rc.d"' \
        bookworm "$work/debian.tar" "$@"
    import "$work/debian.tar" localhost/corpus-debian
fi

if ! podman image exists localhost/corpus-busybox; then
    mkdir "$work/root"
    cd "$work/root"
    mkdir -p bin etc home run var/log usr/local/bin
    mkdir -m 1777 tmp
    mkdir -m 700 root
    ln -s /run var/run
    cp /bin/busybox bin/
    for applet in $(bin/busybox --list); do
        [ "$applet" = busybox ] || ln -s busybox "bin/$applet"
    done
    printf 'root:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534:nobody:/home:/bin/false\n' >etc/passwd
    printf 'root:x:0:\nnobody:x:65534:\n' >etc/group
    import "$work/root" localhost/corpus-busybox
fi
