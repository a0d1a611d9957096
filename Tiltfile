# Run by `make tilt-up`. CONTRIBUTING.md describes the loop and tilt-settings.yaml.

PREFIXES = {"aws": "capa", "azure": "capz", "docker": "capd", "vsphere": "capv"}

# Restarts the manager when its binary is replaced, so that the container stays.
SUPERVISOR = """
trap 'kill $(cat /tmp/pid); wait; exit' TERM
while :; do
  /manager "$@" & echo $! >/tmp/pid
  wait $!; code=$?
  rm /tmp/replaced 2>/dev/null || exit $code
done
"""

dev, scratch = os.getenv("CAPSTAN_DEV"), os.getenv("CAPSTAN_TILT_DIR")
if not dev:
    fail("run Tilt through `make tilt-up`")
settings = read_yaml("tilt-settings.yaml", default={}) or {}
chosen = [name.strip().lower() for name in settings.get("providers", ["docker"])]
for name in chosen:
    if name not in PREFIXES:
        fail("tilt-settings.yaml: providers has %r; choose from %s" % (name, ", ".join(PREFIXES)))
binaries = [PREFIXES[name] + "-manager" for name in chosen]

# One build for all, since cargo runs one at a time. Tilt sees a binary only when it is whole.
local_resource(
    "build",
    cmd=["hack/tilt-build", scratch] + binaries,
    deps=["Cargo.toml", "Cargo.lock", "crates"],
)

for name, binary in zip(chosen, binaries):
    objects = decode_yaml_stream(kustomize("deploy/overlays/own-certificate/" + name))
    for deployment in [it for it in objects if it["kind"] == "Deployment"]:
        pod = deployment["spec"]["template"]["spec"]
        pod.pop("securityContext")
        container = pod["containers"][0]
        container.pop("securityContext")
        container["command"] = ["sh", "-c", SUPERVISOR, "manager"]
        container["args"] += settings.get("args", {}).get(name, [])
    k8s_yaml(encode_yaml_stream(objects))

    built = os.path.join(scratch, "bin", binary)
    custom_build(
        "capstan.invalid/" + binary,
        "%s kind load-image %s $EXPECTED_REF" % (shlex.quote(dev), shlex.quote(built)),
        deps=[built],
        disable_push=True,
        skips_local_docker=True,
        live_update=[sync(built, "/manager"), run("touch /tmp/replaced && kill $(cat /tmp/pid)")],
    )
    k8s_resource(PREFIXES[name] + "-controller-manager", resource_deps=["build", "uncategorized"])
